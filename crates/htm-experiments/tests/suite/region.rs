//! What `docs/region-results.md` claims, on its first seed.

use htm_experiments::studies::region::Study;
use htm_experiments::{Options, Work};

/// Those of the region, and of the first core that it is compared with.
fn figures(study: Study) -> [Vec<f64>; 2] {
    let trials = |row| study.trials(row, &Options::with_seeds(1), &mut Work::default()).unwrap();
    [0, 1].map(|row| trials(row).remove(0).figures)
}

#[test]
fn persistence_gives_a_stable_code_that_tells_the_regimes_apart() {
    let [region, without] = figures(Study::Pooling);
    assert!(region[2] >= 5.0 && region[4] >= 90.0, "{region:?}");
    assert!(without[2] < 2.0 && without[4] < 80.0, "{without:?}");
}

#[test]
fn the_gate_replays_a_melody_exactly() {
    assert_eq!(figures(Study::Replay).map(|figures| figures[1]), [100.0, 0.0]);
}

#[test]
fn assistance_steadies_the_code_and_hides_surprises() {
    let [assisted, plain] = figures(Study::Assist);
    assert!(assisted.iter().zip(&plain).all(|(a, b)| a < b), "{assisted:?} against {plain:?}");
}
