//! Regressions, their shards and their reports.

use serde_json::Value;

use crate::{Folder, SMALL, stdout};

#[test]
fn shards_and_single_cases_add_up_to_the_whole_run() {
    let folder = Folder::new();
    let run = |options: &str| {
        let report = folder.json(&format!("regress --sim-only --junit report.xml {options}"));
        assert_eq!(report["failed"], 0);
        let passed = report["passed"].as_u64().unwrap();
        assert_eq!(folder.read("report.xml").matches("<testcase ").count() as u64, passed);
        assert_ne!(report["coverage"]["states"].as_object().unwrap().len(), 0);
        (passed, report["cycles"].as_u64().unwrap())
    };
    let (whole, even, odd) = (run("--count 3"), run("--count 3 --shard 0/2"), run("--case 1"));
    assert_eq!((whole.0, even.0, odd.0), (3, 2, 1));
    assert_eq!(whole.1, even.1 + odd.1);
    folder.refuses("regress --shard 3/2", "no shard");
}

#[test]
fn a_failure_prints_the_command_that_replays_it() {
    let folder = Folder::new();
    folder.text(&format!("generate {SMALL} --set levels.0.columns.threshold=999 --out rtl"));
    let first_failure = |line: &str| {
        let output = folder.command(&format!("{line} --waveforms . --json")).output().unwrap();
        serde_json::from_str::<Value>(&stdout(&output, 1)).unwrap()["failures"][0].take()
    };
    let failure = first_failure(&format!("regress {SMALL} --rtl rtl --seed 7 --count 1"));
    let waveform = failure["mismatch"]["waveforms"][0].as_str().unwrap();
    assert!(folder.read(waveform).contains("s_axis_tvalid"));

    let replay = failure["replay"].as_str().unwrap().replace('\'', "");
    let again = first_failure(replay.strip_prefix("htmgen ").unwrap());
    for key in ["cycle", "fault"] {
        assert_eq!(again["mismatch"][key], failure["mismatch"][key]);
    }
}
