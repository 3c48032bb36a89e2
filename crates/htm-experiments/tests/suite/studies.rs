//! What `docs/experiments.md` claims, on its first seeds.

use std::fs;

use htm_experiments::agent::Grid;
use htm_experiments::studies::{Contender, forage, fork, lorenz, maze, mirror};
use htm_experiments::{Options, Work, built_in_config};

fn core(name: &str) -> Contender {
    Contender::Core(built_in_config(name).unwrap())
}

#[test]
fn the_core_masters_mazes_and_recovers_in_half_the_steps_of_q_learning() {
    let options = Options::with_seeds(4);
    let total = |contender: Contender| {
        let run = |seed| maze::trial(&contender, &options, seed, &mut Work::default()).unwrap();
        let runs: Vec<_> = options.seeds().map(run).collect();
        [0, 1].map(|phase| runs.iter().map(|run| run[phase].mastery).sum::<usize>())
    };
    let (core, q) = (total(core("agent")), total(Contender::Q(maze::TUNED[1])));
    assert!(q[0] < maze::MOST_STEPS, "Q-learning is broken: {q:?}");
    assert!(2 * core[0] <= q[0] && 2 * core[1] <= q[1], "{core:?} against {q:?}");
}

#[test]
fn the_fork_needs_the_cells() {
    let mut blind = built_in_config("agent-routes").unwrap();
    blind.classifier.as_mut().unwrap().cells = false;
    let options = Options::with_seeds(1);
    let late_failures = |contender: Contender, seed| {
        let run = fork::trial(&contender, (&options, seed), 60, &mut Work::default()).unwrap();
        run.iter().rev().take(fork::JUDGED).filter(|&&success| !success).count()
    };
    for seed in 1..=2 {
        assert_eq!(late_failures(core("agent-routes"), seed), 0);
        assert!(late_failures(Contender::Core(blind.clone()), seed) > 5);
        assert!(late_failures(Contender::Q(fork::TUNED), seed) > 5);
    }
}

#[test]
fn hunger_keeps_the_agent_fed_on_its_way_to_the_goal() {
    let options = Options::with_seeds(1);
    let [hungry, heedless] = [true, false].map(|has_hunger| {
        forage::trial(&core("agent"), (&options, 1), has_hunger, &mut Work::default()).unwrap()
    });
    assert!(hungry.starving() == 0.0 && hungry.found(Grid::GOAL) > 10);
    assert!(heedless.starving() > 0.5);
}

#[test]
fn lorenz_is_predicted_within_its_bounds() {
    let (config, options) = (built_in_config("lorenz").unwrap(), Options::with_seeds(1));
    assert_eq!(config.horizons(), [1, 10]);
    let trial = lorenz::Trial::run(&config, (&options, 1), 20_000, &mut Work::default()).unwrap();
    let [core, _, persistence] = [0, 1, 2].map(|method| [0, 1].map(|at| trial.nrmse(method, at)));
    assert!(core[0] <= 0.02 && core[1] <= 0.2, "{core:?}");
    assert!(persistence[0] > 0.1 && persistence[1] > 0.8, "{persistence:?}");
}

#[test]
fn a_route_is_mirrored_and_its_plot_replaces_only_a_plot() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { out: folder.path().into(), ..Options::with_seeds(2) };
    let findings = mirror::study(&options).unwrap();
    assert_eq!([&findings.rows[1][3], &findings.rows[2][3]], ["2 of 2", "0 of 2"]);

    let plot = folder.path().join("mirror.svg");
    for _ in 0..2 {
        findings.publish(&options, &mut Vec::new()).unwrap();
    }
    assert!(fs::read_to_string(&plot).unwrap().contains("Mirroring"));
    fs::write(&plot, "<svg>the user's own</svg>").unwrap();
    assert!(findings.publish(&options, &mut Vec::new()).is_err());
}
