//! Configs as users write them, right and wrong.

#[path = "config/cla.rs"]
mod cla;

use std::fs;
use std::path::Path;

use htm_config::{Config, PRESETS, json_schema};
use serde_json::Value;

fn usps_with(overrides: &str) -> anyhow::Result<Config> {
    Config::load("usps", &overrides.split_whitespace().map(String::from).collect::<Vec<_>>())
}

fn usps_text() -> &'static str {
    htm_config::Preset::find("usps").unwrap().json
}

#[track_caller]
fn assert_refused(result: anyhow::Result<Config>, expected: &str) {
    let message = format!("{:#}", result.expect_err(expected));
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

#[test]
fn presets_are_legal_and_survive_a_round_trip() {
    for preset in PRESETS {
        let config = Config::load(preset.name, &[]).unwrap();
        assert_eq!(Config::from_json(&config.to_json()).unwrap(), config);
        assert_eq!(config.name(), preset.name.replace('-', "_"));
        assert!(!preset.description().is_empty());
    }
}

#[test]
fn usps_geometry() {
    let usps = usps_with("").unwrap().zeta().unwrap().clone();
    let level = &usps.levels[0];
    assert_eq!((level.elements(), usps.windows(), level.window.scan_positions(16)), (32, 64, 15));
    let odd = usps_with("levels.0.filter=none image.width=9").unwrap().zeta().unwrap().clone();
    assert_eq!((odd.levels[0].elements(), odd.windows()), (36, 4 * 8));
}

/// Chips in the field hold this number, so it never changes.
#[test]
fn the_id_is_pinned_and_ignores_only_the_description() {
    let id = usps_with("").unwrap().id();
    assert_eq!(id, 0xed34_461d);
    assert_eq!(usps_with("description=other").unwrap().id(), id);
    assert_ne!(usps_with("top.epochs=5").unwrap().id(), id);
}

#[test]
fn overrides_take_both_index_spellings_and_bare_text() {
    let sets = "levels[0].columns.capacity=200 levels.0.tam.look_back=1 top.translate=false \
                name=mine description=2024 top.epochs=2 top.epochs=3.0";
    let zeta = usps_with(sets).unwrap().zeta().unwrap().clone();
    assert_eq!((zeta.levels[0].columns.capacity, zeta.levels[0].tam.look_back), (200, 1));
    assert_eq!((zeta.top.translate, zeta.top.epochs), (false, 3));
    assert_eq!((zeta.name.as_str(), zeta.description.as_str()), ("mine", "2024"));
}

#[test]
fn a_mistake_is_refused_with_its_path_and_what_is_legal() {
    for (overrides, expected) in [
        ("top.epoch=3", r#"top.epoch: unknown key; did you mean "epochs"?"#),
        ("Classes=3", r#"Classes: unknown key; did you mean "classes"?"#),
        ("bus.zzz=1", "the keys here are: pixels_per_beat, result_bytes_per_beat"),
        ("classes=1", "classes: 1 is not legal; use a whole number, 2 to 256"),
        ("classes=-3", "classes: -3 is not legal"),
        ("classes=2.5", "classes: 2.5 is not legal"),
        ("classes=ten", r#"classes: "ten" is not legal"#),
        ("top.translate=1", "top.translate: 1 is not legal; use true or false"),
        (
            "levels.0.filter=gabor",
            r#"levels.0.filter: "gabor" is not legal; use "none" or "sobel""#,
        ),
        ("levels=[]", "levels: a list of 0 is not legal; use a list of 1 to 8"),
        ("image=3", "use an object with the keys width, height, pixel_bits"),
        ("normalizer={}", "normalizer.bits: the key is missing; give it a whole number, 1 to 16"),
        ("family=beta", r#"family: "beta" is not legal; did you mean "zeta"?"#),
        ("version=2 future=1", "version: 2 is newer than this htmgen"),
        ("name=9lives", "name: "),
        ("name=a__b", "name: "),
        ("name=a_", "name: "),
        ("name=a;b", "name: "),
        ("bus.result_bytes_per_beat=3", "use an even number"),
        ("levels.0.window.pad=6", "levels.0.window.pad: 6 is too large; use at most 5"),
        ("levels.0.window.size=2", "the sobel filter needs at least 3"),
        ("image.height=1", "levels.0.window.size: 6 is too large; use at most 5"),
        (
            "levels.0.columns.capacity=64",
            "levels.0.parallel_columns: 128 is too large; use at most 64",
        ),
        ("levels.0.columns.capacity=8", "3 problems"),
        ("top.weight_bits=6", "top.first_weight: 32 is too large; use at most 31"),
        ("top.parallel_scores=12", "a multiple of top.parallel_matches, 8 to 1024"),
        ("top.capacity=8", "top.parallel_scores: 16 is not legal"),
        ("top.parallel_matches=512 top.parallel_scores=512", "the limit is 16384; use at most 256"),
        ("image.width=128 image.height=128 levels.0.window.stride=1", "it gives 16129 windows"),
        ("top.epochs", "write it as key=value"),
        ("top..epochs=1", "not a path"),
        ("levels.1.filter=none", "levels is a list of 1"),
        ("levels.filter=none", "as in levels.0"),
        ("classes.x=1", "classes is a single value"),
    ] {
        assert_refused(usps_with(overrides), expected);
    }
}

#[test]
fn a_key_of_one_kind_is_demanded_there_and_refused_elsewhere() {
    for (preset, assignment, expected) in [
        (
            "usps",
            "top.kind=linear",
            r#"top.step_halvings: the key is missing; a "linear" top needs"#,
        ),
        ("usps", "levels.0.scan_reach=1", "as --set levels.0.scan_reach=null does"),
        ("usps", "levels.0.nodes=per_position", "only a shared first level has the raster scan"),
        ("usps", "top.weight_bits=13", r#"more needs a "nearest" top"#),
        ("usps-best", "top.parallel_groups=5", "use a divisor of 64"),
        ("thesis", "levels.0.columns.fraction_bits=1", "only a first level without columns.fixed"),
        ("thesis", "levels.0.belief.sigma_tenths=null", "sigma_tenths: the key is missing"),
        ("thesis", "normalizer.bits=3", "levels.0.belief.bits: 4 is too large; use at most 3"),
        ("thesis", "levels.0.columns.capacity=4096", "the limit is 60000000"),
        ("thesis-4level", "levels.1.window.pad=0", "only the first level has this key"),
        ("thesis-4level", "levels.1.window.size=5", "at most 4 (the shorter side of the level"),
        ("thesis-4level", "levels.0.window.size=16", "levels.1.window.size: 2 is too large"),
    ] {
        assert_refused(Config::load(preset, &[assignment.to_owned()]), expected);
    }
}

fn leaf_paths(value: &Value, path: &str, paths: &mut Vec<String>) {
    match value {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, value)| leaf_paths(value, &format!("{path}.{key}"), paths));
        }
        Value::Array(list) => leaf_paths(&list[0], &format!("{path}.0"), paths),
        _ => paths.push(path[1..].to_owned()),
    }
}

#[test]
fn every_key_is_bounded_and_documented() {
    let manual = include_str!("../../../docs/config.md");
    let mut paths = Vec::new();
    leaf_paths(&usps_with("").unwrap().to_value(), "", &mut paths);
    for path in paths {
        let key = path.trim_start_matches("levels.0.").trim_start_matches("top.");
        assert!(manual.contains(&format!("`{key}`")), "docs/config.md lacks {path}");
        if path != "description" {
            assert_refused(usps_with(&format!("{path}=1073741824")), &format!("{path}: "));
        }
    }
}

#[test]
fn a_config_changed_in_code_is_validated() {
    let mut zeta = usps_with("").unwrap().zeta().unwrap().clone();
    zeta.validate().unwrap();
    zeta.levels[0].window.stride = 0;
    assert!(zeta.validate().unwrap_err().to_string().starts_with("levels.0.window.stride: 0"));
}

#[test]
fn a_file_may_have_a_bom_crlf_and_a_schema_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my core.json");
    let text = usps_text().replacen('{', "\u{feff}{ \"$schema\": \"config.schema.json\",", 1);
    fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    assert_eq!(Config::load(&path, &[]).unwrap(), usps_with("").unwrap());

    fs::write(&path, b"\xff\xfe{\0").unwrap();
    assert_refused(Config::load(&path, &[]), "save it as UTF-8");
    fs::write(&path, vec![b' '; 2 << 20]).unwrap();
    assert_refused(Config::load(&path, &[]), "a config is at most");
}

#[test]
fn broken_text_is_refused_with_its_cause() {
    let repeated = usps_text().replace("\"epochs\": 6,", "\"epochs\": 6, \"epochs\": 1,");
    assert_refused(Config::from_json(&repeated), "keep only one \"epochs\"");
    assert_refused(Config::from_json("{\n\"version\": 1,\n}"), "line 3");
    assert_refused(Config::from_json("[]"), "use an object");
    assert_refused(Config::from_json("{}"), "family: the key is missing");
    assert_refused(Config::load("usps_small", &[]), "did you mean \"usps-small\"?");
}

#[test]
fn the_published_schema_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/config.schema.json");
    if std::env::var_os("HTMGEN_BLESS").is_some() {
        fs::write(&path, json_schema()).unwrap();
    }
    let published = fs::read_to_string(path).unwrap();
    assert!(published == json_schema(), "run HTMGEN_BLESS=1 cargo test -p htm-config");
}
