//! The commands that need no data: `presets`, `generate` and `estimate`.

use crate::Folder;

#[test]
fn a_printed_preset_is_a_config_that_gives_the_same_verilog() {
    let folder = Folder::new();
    assert_eq!(folder.json("presets")["presets"][0]["name"], "tiny");
    assert_eq!(folder.json("presets --schema")["title"], "htmgen config");
    folder.write("mine.json", folder.text("presets tiny"));
    let package = folder.json("generate tiny --out a");
    assert_eq!(folder.json("generate mine.json --out b"), package);

    let text = |home: &str| {
        let files = package["files"].as_array().unwrap().iter();
        files.map(|f| folder.read(&format!("{home}/{}", f.as_str().unwrap()))).collect::<String>()
    };
    assert_eq!(package["top"], "tiny_core");
    assert!(text("a").contains("module tiny_core"));
    assert_eq!(text("a"), text("b"));
}

#[test]
fn options_choose_the_hardware() {
    let folder = Folder::new();
    let has_tam = |options| {
        let files = &folder.json(&format!("generate tiny --out rtl {options}"))["files"];
        files.to_string().contains("tiny_tam.v")
    };
    assert!(has_tam(""));
    assert!(!has_tam("--inference-only"));
    assert_eq!(folder.json("generate tiny --set name=x --out rtl --block tam")["top"], "x_tam");
    folder.refuses("generate tiny --out rtl --block nothing", "normalizer");
}

#[test]
fn edited_verilog_is_not_overwritten() {
    let folder = Folder::new();
    let file = folder.json("generate tiny --out .")["files"][0].as_str().unwrap().to_owned();
    folder.write(&file, "// mine");
    folder.refuses("generate tiny --out .", &file);
    assert_eq!(folder.read(&file), "// mine");
}

#[test]
fn the_memory_estimate_follows_the_config() {
    let folder = Folder::new();
    let bits =
        |options| folder.json(&format!("estimate tiny {options}"))["memory_bits"].as_u64().unwrap();
    // Each of 96 top columns has a weight for each of 10 classes.
    assert_eq!(bits("--set top.weight_bits=9") - bits("--set top.weight_bits=8"), 96 * 10);
    assert!(bits("--inference-only") < bits(""));
}
