//! `estimate` and `calibrate`.

use super::{Folder, SMALL, stdout};

#[test]
fn blocks_and_memories_add_up_to_the_totals() {
    let report = Folder::new().json("estimate tiny");
    let sum = |list: &str, keys: &[&str]| -> f64 {
        let entries = report[list].as_array().unwrap().iter();
        entries.flat_map(|entry| keys.iter().map(|key| entry[key].as_f64().unwrap())).sum()
    };
    for (total, sum) in [
        ("memory_bits", sum("memories", &["bits"])),
        ("logic_area_um2", sum("blocks", &["gates_um2", "flip_flops_um2"])),
        (
            "area_um2",
            sum("blocks", &["gates_um2", "flip_flops_um2"]) + sum("memories", &["memory_um2"]),
        ),
    ] {
        assert!(sum > 0.0 && (report[total].as_f64().unwrap() - sum).abs() < 0.01, "{total}");
    }
}

#[test]
fn memories_of_flip_flops_are_larger_and_leave_the_logic_alone() {
    let [macros, flops] = ["macros", "flops"]
        .map(|style| Folder::new().json(&format!("estimate usps-small --memories {style}")));
    assert!(flops["area_um2"].as_f64().unwrap() > 3.0 * macros["area_um2"].as_f64().unwrap());
    assert_eq!(flops["logic_area_um2"], macros["logic_area_um2"]);
}

#[test]
fn a_limit_passes_at_the_figure_and_fails_just_below() {
    let folder = Folder::new();
    for (tech, limit, key) in [
        ("sg13g2", "area", "area_um2"),
        ("sky130hd", "memory", "memory_bits"),
        ("ice40", "luts", "luts"),
        ("ecp5", "block-rams", "block_rams"),
        ("sg13g2", "cycles", "cycles_per_inference"),
    ] {
        let command = format!("estimate tiny --tech {tech}");
        let figure = folder.json(&command)[key].as_f64().unwrap().ceil();
        folder.text(&format!("{command} --max-{limit} {figure}"));
        let below = figure - if limit == "area" { 2.0 } else { 1.0 };
        let output = folder.command(&format!("{command} --max-{limit} {below}")).output().unwrap();
        assert!(stdout(&output, 1).contains("EXCEEDED"), "{limit}");
    }
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::new();
    folder.write("cells.lib", "library (x) { }");
    folder.refuses("estimate tiny --tech sky130", "sky130hd");
    folder.refuses("estimate tiny --tech cells.lib", "htmgen calibrate");
    folder.refuses("estimate tiny --max-luts 5", "does not count LUTs");
    folder.refuses("estimate tiny --tech ecp5 --max-area 3mm2", "does not count um2");
    folder.refuses("estimate tiny --max-area NaN", "mm2");
    folder.refuses("estimate tiny --clock-mhz 0", "clock");
    folder.refuses("estimate tiny --data cells.lib", "--model");
    folder.refuses("calibrate --liberty cells.lib --out tech.json", "no flip-flop");
    folder.refuses("calibrate --fpga ecp5 --out cells.lib", "not a tech file");
    assert_eq!(folder.read("cells.lib"), "library (x) { }");
}

#[test]
fn energy_needs_a_fitting_model_and_only_its_leakage_follows_the_clock() {
    let folder = Folder::new();
    folder.text(&format!("train {SMALL} --out model.htm"));
    let [fast, slow] = [100, 50].map(|mhz| {
        folder.json(&format!("estimate {SMALL} --model model.htm --limit 8 --clock-mhz {mhz}"))
    });
    for (part, energy) in fast["energy"].as_object().unwrap() {
        let ratio = slow["energy"][part].as_f64().unwrap() / energy.as_f64().unwrap();
        assert!((ratio - if part == "leakage_pj" { 2.0 } else { 1.0 }).abs() < 1e-9, "{part}");
    }
    assert_eq!(fast["energy_images"], 8);
    folder.refuses("estimate tiny --model model.htm", "trained for another core");
    folder.refuses(&format!("estimate {SMALL} --model model.htm --tech ecp5"), "FPGA");
}
