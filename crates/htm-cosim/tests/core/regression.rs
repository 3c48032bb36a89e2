//! Random regressions, and how they are split and replayed.

use htm_cosim::regress::{Regression, Shard, Summary};

pub fn assert_passed(summary: &Summary, cases: usize) {
    let failures: Vec<_> = summary.failures().map(|case| (&case.replay, &case.failure)).collect();
    assert_eq!((failures, summary.passed()), (vec![], cases));
}

#[test]
fn random_cores_equal_the_model_and_reach_every_state_and_cover() {
    let regression = Regression { verilator: false, ..Regression::new(1) };
    let summary = regression.run(0..60, |_| {}).unwrap();
    assert_passed(&summary, 60);
    assert!(!summary.coverage.states.is_empty() && !summary.coverage.covers.is_empty());
    assert_eq!(summary.coverage.missed().collect::<Vec<_>>(), [""; 0]);

    let (among_others, alone) =
        (&summary.outcomes[17], &regression.run(17..18, |_| {}).unwrap().outcomes[0]);
    assert_eq!((&alone.config, &alone.report), (&among_others.config, &among_others.report));
    assert_eq!(alone.replay, "htmgen regress --seed 1 --case 17");
}

#[test]
fn random_cores_equal_their_verilog() {
    assert_passed(&Regression::new(2).run(0..2, |_| {}).unwrap(), 2);
}

#[test]
fn shards_numbered_from_0_or_from_1_run_every_case_once() {
    for jobs in [0..3, 1..4] {
        let shards = jobs.map(|job| format!("{job}/3").parse::<Shard>().unwrap());
        let mut cases: Vec<_> = shards.flat_map(|shard| shard.cases(10)).collect();
        cases.sort();
        assert_eq!(cases, Shard::ALL.cases(10).collect::<Vec<_>>());
    }
    for text in ["", "3", "4/3", "0/0", "-1/3", "a/b", "1/2/3"] {
        assert!(text.parse::<Shard>().unwrap_err().to_string().contains("use I/N"), "{text}");
    }
}
