//! A streaming core in the commands that make, check and budget hardware.

use crate::{Folder, stdout};

fn with_config() -> Folder {
    let folder = Folder::new();
    folder.write("odd.json", include_str!("../../../../testbenches/odd_cla.json"));
    let bits = ["110000000000000011", "000011110000000001"];
    let row = |at: usize| {
        let (day, hour, value) = (1 + at / 4, at % 4 * 6, at % 4 * 9);
        format!("2024-01-{day:02} {hour:02}:00,{value},m{},{},c{}\n", at % 2, bits[at % 2], at % 3)
    };
    let rows: String = (0..40).map(row).collect();
    folder.write("series.csv", format!("timestamp,value,mode,field3,label\n{rows}"));
    folder
}

#[test]
fn cosim_passes_the_generated_verilog() {
    let folder = with_config();
    folder.text("generate odd.json --out rtl");
    let report = folder.json("cosim odd.json --rtl rtl --data series.csv --pauses");
    assert_eq!([&report["mismatches"], &report["steps"], &report["results_compared"]], [0, 40, 48]);
}

#[test]
fn regress_draws_the_family_asked_for() {
    let folder = with_config();
    for line in
        ["regress --family cla --sim-only --count 2", "regress odd.json --sim-only --count 2"]
    {
        let report = folder.json(line);
        assert_eq!([&report["passed"], &report["failed"]], [2, 0]);
        assert!(report["coverage"]["states"].to_string().contains("encoder"), "{line}");
    }
    folder.refuses("regress odd.json --family cla", "--family");
}

#[test]
fn estimate_bounds_the_simulated_cycles_and_gives_energy() {
    let folder = with_config();
    folder.text("train odd.json --data series.csv --out odd.htm");
    let report = folder.json("estimate odd.json --model odd.htm --data series.csv");
    let [least, simulated, most] = ["least", "simulated", "most"]
        .map(|kind| report[format!("{kind}_cycles_per_step")].as_f64().unwrap());
    assert!(least <= simulated && simulated <= most, "{least} {simulated} {most}");
    assert!(report["energy_per_step_pj"].as_f64() > Some(0.0) && report["energy_steps"] == 40);
    stdout(&folder.command("estimate odd.json --max-cycles 5").output().unwrap(), 1);
    for command in ["estimate", "generate --out rtl", "cosim"] {
        folder.refuses(&format!("{command} odd.json --inference-only"), "learn");
    }
}
