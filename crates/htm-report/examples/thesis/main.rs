//! Remakes Tables 3.3 to 3.10 and the memory budget of Karli's thesis. `scripts/thesis.sh` runs it.
//!
//! Usage: `thesis USPS_TRAIN USPS_TEST PLOT_DIR`. It prints Markdown, and fails if a preset misses
//! what `docs/thesis.md` claims for it.

mod hardware;
mod published;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use htm_data::ReadOptions;
use htm_report::Plot;

use published::{ALGORITHMS, COMPARISONS, GROWTH};
use trial::{Groups, Score, Trial};

const SIZES: [usize; 6] = [50, 100, 250, 100, 1000, 7291];
/// The derived patterns of Table 3.3.
const FEW_DERIVED: [usize; 3] = [310, 620, 1550];
const PRESETS: [&str; 7] = [
    "thesis",
    "thesis-4level",
    "thesis-4level-small",
    "usps",
    "usps-fast",
    "usps-best",
    "usps-large",
];
const PLOTTED: [&str; 3] = ["thesis", "thesis-4level", "usps-large"];
const ABLATED: [&str; 4] = ["thesis", "thesis-4level", "usps", "usps-best"];

/// What was measured on one size of one data set.
struct Experiment {
    trial: Trial,
    /// Its mean and lowest accuracy.
    neighbour: (f64, f64),
    scores: BTreeMap<&'static str, Score>,
}

impl Experiment {
    fn run(trial: Trial, presets: &[&'static str]) -> Result<Experiment> {
        let score = |&preset| Ok((preset, trial.score(preset, Groups::Temporal)?));
        let scores = presets.iter().map(score).collect::<Result<_>>()?;
        Ok(Experiment { neighbour: trial.nearest_neighbour()?, trial, scores })
    }
}

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [train, test, plots] = &args[..] else {
        bail!("usage: thesis USPS_TRAIN USPS_TEST PLOT_DIR")
    };
    let options = ReadOptions::new(16, 16, 10);
    let train = htm_data::read(train, &options)?;
    let test = htm_data::read(test, &options.matching(train.known()))?;
    std::fs::create_dir_all(plots)?;
    hardware::print_memory_budget()?;

    let (mut all, mut few) = (Vec::new(), Vec::new());
    for (&patterns, derived) in SIZES.iter().zip(FEW_DERIVED) {
        few.push(Experiment::run(Trial::sdigit(patterns, derived)?, &["thesis-4level"])?);
        all.push(Experiment::run(Trial::sdigit(patterns, usize::MAX)?, &PRESETS)?);
    }
    for &patterns in &SIZES[3..] {
        all.push(Experiment::run(Trial::usps(&train, &test, patterns), &PRESETS)?);
    }

    print_growth("3.3: SDIGIT", 0, &few);
    print_growth("3.4: USPS", 3, &all[3..]);
    all.iter().enumerate().try_for_each(|(index, it)| print_comparison(index, it))?;
    print_ablation([&all[1], &all[5]])?;
    for (name, first) in [("SDIGIT", 0), ("USPS", 3)] {
        let path = plots.join(format!("thesis-{}.svg", name.to_lowercase()));
        std::fs::write(path, draw(name, first, &all))?;
    }
    check(&all)
}

fn print_growth(title: &str, first: usize, experiments: &[Experiment]) {
    println!("\n### Table {title}, size against accuracy\n");
    println!(
        "| Patterns | Network | Training, % | Test, % | Columns a node, by level |\n|--:|---|--:|--:|---|"
    );
    for (index, experiment) in (first..).zip(experiments) {
        let ((train, test, [a, b, c]), ours) = (GROWTH[index], &experiment.scores["thesis-4level"]);
        let columns: Vec<_> = ours.columns.iter().map(|count| format!("{count:.0}")).collect();
        println!("| {} | Published | {train:.2} | {test:.2} | {a} / {b} / {c} |", SIZES[index]);
        println!(
            "| | `thesis-4level` | {:.2} | {:.2} | {} |",
            ours.train,
            ours.test,
            columns.join(" / ")
        );
        println!("| | Nearest neighbour | | {:.2} | |", experiment.neighbour.0);
    }
}

fn print_comparison(index: usize, experiment: &Experiment) -> Result<()> {
    let (images, (neighbour, lowest)) = (experiment.trial.images(), experiment.neighbour);
    let data = match index {
        0..3 => format!("SDIGIT, {} patterns translated to {}", SIZES[index], images.0),
        _ => format!("USPS, {} patterns", SIZES[index]),
    };
    println!("\n### Table 3.{}: {data}\n", index + 5);
    println!("| Classifier | Training, % | Test, % | Lowest seed | Lead | Training, s | Test, s |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, (train, test, learning, testing)) in ALGORITHMS.iter().zip(COMPARISONS[index]) {
        let lead = test - COMPARISONS[index][0].1;
        println!(
            "| Published: {name} | {train:.2} | {test:.2} | | {lead:+.1} | {learning} | {testing} |"
        );
    }
    println!("| Nearest neighbour | | {neighbour:.2} | {lowest:.2} | +0.0 | | |");
    for preset in PRESETS {
        let Score { train, test, lowest, .. } = experiment.scores[preset];
        let ((learning, testing), lead) = (hardware::seconds(preset, images)?, test - neighbour);
        println!(
            "| `{preset}` | {train:.2} | {test:.2} | {lowest:.2} | {lead:+.1} | {learning:.4} | {testing:.4} |"
        );
    }
    Ok(())
}

fn print_ablation(experiments: [&Experiment; 2]) -> Result<()> {
    println!("\n### Temporal groups against random groups\n");
    println!(
        "| Preset | SDIGIT 100: temporal | Random | USPS 7291: temporal | Random |\n|---|--:|--:|--:|--:|"
    );
    for preset in ABLATED {
        print!("| `{preset}` |");
        for Experiment { trial, scores, .. } in experiments {
            print!(
                " {:.2} | {:.2} |",
                scores[preset].test,
                trial.score(preset, Groups::Random)?.test
            );
        }
        println!();
    }
    Ok(())
}

fn draw(data: &str, first: usize, all: &[Experiment]) -> String {
    let line = |percent: &dyn Fn(usize) -> f64| {
        [first, first + 1, first + 2].map(|index| ((SIZES[index] as f64).log10(), percent(index)))
    };
    let plot = Plot::new(data, "log10 of the training patterns", "test accuracy, %")
        .line("published hardware", line(&|index| COMPARISONS[index][4].1))
        .line("published LeNet5", line(&|index| COMPARISONS[index][2].1))
        .line("nearest neighbour", line(&|index| all[index].neighbour.0));
    let ours =
        |plot: Plot, preset| plot.line(preset, line(&|index| all[index].scores[preset].test));
    PLOTTED.into_iter().fold(plot, ours).svg()
}

fn check(all: &[Experiment]) -> Result<()> {
    let full =
        [("thesis", 83.0), ("thesis-4level", 92.9), ("usps-fast", 96.4), ("usps-best", 96.7)];
    let mut claims = full.map(|(preset, least)| (5, preset, least)).to_vec();
    for (index, [neighbour, .., hardware]) in COMPARISONS.into_iter().enumerate() {
        let handicap = if index < 3 { all[index].neighbour.0 - neighbour.1 } else { 0.0 };
        claims.push((index, "usps-large", hardware.1 + handicap));
    }
    for (index, preset, least) in claims {
        let (test, table) = (all[index].scores[preset].test, index + 5);
        ensure!(test >= least, "{preset} scores {test:.2} in Table 3.{table}, below {least:.2}");
    }
    Ok(())
}
