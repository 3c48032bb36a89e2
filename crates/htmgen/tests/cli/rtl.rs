//! The RTL engines, and the checks that compare them.

use serde_json::Value;

use crate::{Folder, SMALL, stdout};

#[test]
fn every_engine_saves_the_same_model_and_predicts_the_same() {
    let folder = Folder::new();
    let run = |engine: &str| {
        let options = format!("--limit 12 --engine {engine}");
        let trained = folder.json(&format!("train {SMALL} {options} --out {engine}"));
        let tested = folder.json(&format!("classify model {options} --out {engine}.csv"));
        assert_eq!(trained["accuracy"], tested["accuracy"]);
        (trained, tested, (folder.bytes(engine), folder.read(&format!("{engine}.csv"))))
    };
    let (model, sim, verilator) = (run("model"), run("sim"), run("verilator"));
    assert_eq!(model.2, sim.2);
    assert_eq!(model.2, verilator.2);

    let (trained, tested, _) = sim;
    assert_eq!(trained["phases"], verilator.0["phases"]);
    assert_eq!(tested["cycles"], verilator.1["cycles"]);
    let number = |value: &Value| value.as_f64().unwrap();
    let close = |total: &Value, each: &Value| (number(total) - 12.0 * number(each)).abs() < 1e-6;
    assert!(close(&trained["cycles"], &trained["cycles_per_training_pattern"]));
    assert!(close(&tested["cycles"], &tested["cycles_per_inference"]));
    assert!(number(&tested["latency_cycles"]) > number(&tested["cycles_per_inference"]));
}

#[test]
fn a_waveform_starts_where_asked_and_replaces_an_earlier_one() {
    let folder = Folder::new();
    let line = format!("train {SMALL} --limit 2 --engine sim --waveform run.vcd");
    folder.text(&line);
    let whole = folder.read("run.vcd");
    assert!(whole.contains("s_axis_tvalid"));
    folder.text(&format!("{line} --waveform-from 200"));
    assert!(folder.read("run.vcd").len() < whole.len());
    folder.refuses(&format!("{line} --waveform-from 999999999"), "--waveform-from");
}

#[test]
fn cosim_passes_fresh_verilog() {
    let report = Folder::new().json(&format!("cosim {SMALL} --limit 12 --pauses"));
    assert_eq!(report["mismatches"], 0);
    assert!(report["results_compared"].as_u64().unwrap() >= 12);
    assert!(report["cycles"].as_u64().unwrap() > 0);
}

#[test]
fn cosim_fails_other_verilog_and_leaves_waveforms() {
    let folder = Folder::new();
    folder.text(&format!("generate {SMALL} --set levels.0.columns.threshold=999 --out rtl"));
    for option in ["", "--waveform wrong.vcd"] {
        let mut command = folder.command(&format!("cosim {SMALL} --rtl rtl --json {option}"));
        let output = command.env("TMPDIR", folder.path("")).output().unwrap();
        let report: Value = serde_json::from_str(&stdout(&output, 1)).unwrap();
        assert_eq!(report["mismatches"], 1);
        assert_eq!(report["first_mismatch"]["phase"], "learn_columns");
        let waveforms = report["first_mismatch"]["waveforms"].as_array().unwrap();
        assert_eq!(waveforms.len(), 2);
        for path in waveforms {
            assert!(folder.read(path.as_str().unwrap()).contains("s_axis_tvalid"));
        }
    }
    assert!(folder.path("wrong.verilator.vcd").is_file());
}
