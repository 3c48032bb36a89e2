use htm_budget::{Estimate, Options, TECH_MARK, Tech, estimate, parse_area, parse_memory};
use htm_config::zeta_presets;

#[test]
fn every_preset_has_an_estimate_in_every_tech_that_survives_json() {
    for tech in Tech::shipped_names().map(|name| Tech::load(name).unwrap()) {
        assert!(tech.to_json().starts_with(TECH_MARK));
        for preset in zeta_presets() {
            let found = estimate(&preset.config(), &tech, &Options::default()).unwrap();
            assert!(found.budget.area_um2 > Some(0.0) || found.budget.luts > Some(0));
            let again: Estimate = serde_json::from_value(serde_json::json!(found)).unwrap();
            assert_eq!(again, found);
        }
    }
}

#[test]
fn a_damaged_tech_file_is_refused() {
    let text = Tech::load("sg13g2").unwrap().to_json();
    for (from, to, reason) in [
        ("\"htmgen_tech\": 1", "\"htmgen_tech\": 99", "newer htmgen"),
        ("\"and\": ", "\"and\": -", "`and` is -"),
        ("\"mask_bits\": 16", "\"mask_bits\": 0", "mask bits"),
        ("\"words\": 256", "\"words\": 0", "power of two"),
        ("\"flip_flop\":", "\"absorbed\":", "no price for `flip_flop`"),
    ] {
        let error = Tech::from_json(&text.replace(from, to)).unwrap_err();
        assert!(format!("{error:#}").contains(reason), "{error:#}");
    }
}

#[test]
fn limits_take_units() {
    for text in ["4350000", "4.35mm2", "4.35 mm²", "4.35MM^2", "4.35e6 um2"] {
        assert_eq!(parse_area(text).unwrap(), 4_350_000.0);
    }
    for text in ["16384", "2KB", "2 KiB", "2048 bytes", "16384bits"] {
        assert_eq!(parse_memory(text).unwrap(), 16384.0);
    }
    assert!(["", "-1", "inf", "3 cm2"].iter().all(|text| parse_area(text).is_err()));
    assert!(parse_memory("2Kb").is_err());
}
