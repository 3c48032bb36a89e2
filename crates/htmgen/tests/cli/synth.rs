//! `synth`. The flows themselves are tested in `htm-synth`.

use crate::{Folder, assert_refused, stdout};

const BLOCK: &str = "synth tiny --block axi_lite";
const OSU018: &str = "--liberty /usr/share/qflow/tech/osu018/osu018_stdcells.lib";

#[test]
fn a_library_gives_area_and_clock_and_a_missed_target_exits_1() {
    let folder = Folder::new();
    let report = folder.json(&format!("{BLOCK} {OSU018}"));
    let figure = |key: &str| report[key].as_f64().unwrap();
    assert!(figure("logic_area_um2") > 0.0);
    assert_eq!(figure("area_um2"), figure("logic_area_um2") + figure("buffer_area_um2"));
    assert!(figure("fmax_mhz") > 100.0);
    assert!(folder.path(report["out"].as_str().unwrap()).join("timing-main.tcl").is_file());

    let missed = folder.command(&format!("{BLOCK} {OSU018} --clock-mhz 5000")).output().unwrap();
    let text = stdout(&missed, 1);
    assert!(text.contains("critical path") && text.contains("5000 MHz is NOT met"), "{text}");
}

#[test]
fn an_fpga_gives_its_counts_beside_the_estimate() {
    let report = Folder::new().json(&format!("{BLOCK} --fpga iCE40-HX8K"));
    assert!(report["luts"].as_u64() > Some(0) && report["estimate"]["luts"].as_u64() > Some(0));
    assert!(report["fmax_mhz"].as_f64() > Some(50.0));
}

#[test]
fn bad_input_and_missing_tools_are_refused() {
    let folder = Folder::new();
    folder.write("notes.lib", "not a library");
    folder.refuses("synth tiny", "--liberty");
    folder.refuses("synth tiny --liberty notes.lib", "notes.lib");
    folder.refuses("synth tiny --fpga artix", "ecp5-25k");
    folder.refuses("synth tiny --fpga ecp5-25k --sram notes.lib", "--sram");
    folder.refuses("synth tiny --fpga ecp5-25k --tech sg13g2", "not for ecp5-25k");
    folder.refuses(&format!("synth tiny {OSU018} --clock-mhz 0"), "the clock must be");
    let without_tools = folder.command(&format!("synth tiny {OSU018}")).env("PATH", "").output();
    assert_refused(&without_tools.unwrap(), "apt install yosys");
    assert!(!folder.path("out").exists());
}
