//! `htmgen nab`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use htm_config::Config;
use htm_config::cla::Anomaly;
use htm_cosim::RunOptions;
use htm_cosim::cla::Runner;
use htm_eval::in_parallel;
use htm_eval::nab::{Corpus, Labelled, PROFILES, Tally, Verdict, best_threshold};
use serde_json::{Map, Value, json};

use super::stream::{BATCH, report_cycles};
use crate::args::{EngineArgs, expected_step_cycles};
use crate::output::{Kind, Meter, Outcome, OutputFile, table};

/// The name that NAB's result files start with.
const DETECTOR: &str = "htmgen";
/// The rows of NAB 1.1.
const ABOUT_STEPS: usize = 365_558;

#[derive(clap::Args)]
pub struct Args {
    /// A copy of NAB's repository, with data/ and labels/
    dir: PathBuf,
    /// A preset's name, or a JSON file
    #[arg(long, default_value = "cla")]
    config: PathBuf,
    /// Override a key of the config, as in anomaly.alarm_level=18; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Replaces the config's seed
    #[arg(long, value_name = "S")]
    seed: Option<u32>,
    /// Write each series' results below this folder, as NAB's scorer takes them
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run no core, and score any detector's folder of results
    #[arg(long, value_name = "DIR", conflicts_with_all = ["config", "set", "seed", "out", "engine"])]
    results: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

/// What the core made of one series.
struct Run {
    tally: Tally,
    without_range_rule: Tally,
    steps: u64,
    cycles: Option<u64>,
    results: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let corpus = Corpus::open(&args.dir)?;
    if let Some(folder) = &args.results {
        return score_results(&corpus, folder);
    }
    let seed = args.seed.map(|seed| format!("seed={seed}"));
    let whole = Config::load(&args.config, &Vec::from_iter(args.set.iter().cloned().chain(seed)))?;
    let config = whole.cla()?;
    let outs = args.out.iter().flat_map(|out| corpus.files.iter().map(|file| claim(out, file)));
    let outs = outs.collect::<Result<Vec<_>>>()?;
    let core = args.engine.build_for_many(&whole, expected_step_cycles(config, ABOUT_STEPS))?;

    let (progress, start) = (Meter::counting().into_shared(), Instant::now());
    let runs = in_parallel("running", &corpus.files, &progress, |file| {
        let benchmark = file.read(config)?;
        let mut runner = match &core {
            Some(core) => Runner::of_core(core, &RunOptions::default())?,
            None => Runner::new(config, None)?,
        };
        let mut verdicts = Vec::new();
        for batch in benchmark.series.inputs().chunks(BATCH) {
            verdicts.extend(runner.steps(batch)?.iter().map(Verdict::from));
        }
        let alone = Anomaly { range_rule: false, ..config.anomaly };
        Ok(Run {
            tally: benchmark.tally(&verdicts),
            without_range_rule: benchmark.tally_with(&verdicts, &alone),
            steps: verdicts.len() as u64,
            cycles: runner.cycles(),
            results: args.out.is_some().then(|| benchmark.results(&verdicts)),
        })
    })?;
    let seconds = start.elapsed().as_secs_f64();
    drop(progress);
    for (out, results) in outs.iter().zip(runs.iter().flat_map(|run| &run.results)) {
        out.write(results.as_bytes())?;
    }

    let mut outcome = Outcome::default();
    report(&corpus, &runs, &mut outcome);
    let (steps, engine) = (runs.iter().map(|run| run.steps).sum(), args.engine.name());
    outcome.row("core", format_args!("{}, seed {}, engine {engine}", config.name, config.seed));
    outcome
        .row("streamed", format_args!("{steps} steps of {} series in {seconds:.2} s", runs.len()));
    report_cycles(runs.iter().map(|run| run.cycles).sum(), steps, &mut outcome);
    outcome.set("engine", engine);
    outcome.set("steps", steps);
    outcome.set("seconds", seconds);
    if let Some(out) = &args.out {
        outcome.row("saved", format_args!("{} files in {}", outs.len(), out.display()));
    }
    Ok(outcome)
}

fn claim(out: &Path, file: &Labelled) -> Result<OutputFile> {
    let path = out.join(file.results_path(DETECTOR));
    let folder = path.parent().unwrap_or(out);
    fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    OutputFile::claim(&path, Kind::NabResults)
}

fn report(corpus: &Corpus, runs: &[Run], outcome: &mut Outcome) {
    let totals = |part: &[&Run]| -> [Tally; 2] {
        [
            part.iter().map(|run| run.tally).sum(),
            part.iter().map(|run| run.without_range_rule).sum(),
        ]
    };
    let mut folders = BTreeMap::<&str, Vec<&Run>>::new();
    for (file, run) in corpus.files.iter().zip(runs) {
        folders.entry(file.name.split('/').next().unwrap_or_default()).or_default().push(run);
    }
    let half = |first| runs.iter().skip(first).step_by(2).collect();
    let sets = [("odd_files", half(0)), ("even_files", half(1)), ("all", runs.iter().collect())];

    let heading = ["series", "windows", "found", "false alarms", "standard", "without range rule"];
    let (mut rows, mut parts) = (vec![heading.map(String::from)], Map::new());
    for (name, part) in folders.into_iter().chain(sets) {
        let both @ [Tally { windows, found, false_alarms, .. }, _] = totals(&part);
        let [with, without] = both.map(|tally| tally.score(PROFILES[0]));
        let [a, b, c] = [windows, found, false_alarms].map(|count| count.to_string());
        let [d, e] =
            [with, without].map(|score| score.map_or(String::new(), |s| format!("{s:.2}")));
        rows.push([name.replace('_', " "), a, b, c, d, e]);
        let figures = json!({
            "windows": windows,
            "found": found,
            "false_alarms": false_alarms,
            "standard": with,
            "standard_without_range_rule": without,
        });
        parts.insert(name.to_owned(), figures);
    }
    outcome.line(table(&rows) + "\n");
    let [all, without] = totals(&Vec::from_iter(runs));
    report_profiles(PROFILES.map(|profile| all.score(profile)), outcome);
    outcome.set("standard_without_range_rule", without.score(PROFILES[0]));
    outcome.set("parts", Value::from(parts));
}

fn report_profiles(scores: [Option<f64>; 3], outcome: &mut Outcome) {
    for (profile, score) in PROFILES.iter().zip(scores) {
        let shown = score.map_or("none: no window is labelled".to_owned(), |s| format!("{s:.6}"));
        outcome.row("score", format_args!("{shown} ({})", profile.name));
        outcome.set(profile.name, score);
    }
}

/// As NAB does, takes for each profile the threshold that scores best.
fn score_results(corpus: &Corpus, folder: &Path) -> Result<Outcome> {
    ensure!(folder.is_dir(), "--results {} is not a folder", folder.display());
    let own_name = folder.canonicalize()?.file_name().unwrap_or_default().display().to_string();
    let files = in_parallel("reading", &corpus.files, &|_, _, _| {}, |file| {
        let [own, ours] =
            [own_name.as_str(), DETECTOR].map(|name| folder.join(file.results_path(name)));
        file.read_results(if ours.exists() { &ours } else { &own })
    })?;
    let mut outcome = Outcome::default();
    let scores = PROFILES.map(|profile| {
        let threshold = best_threshold(&files, profile);
        files.iter().map(|file| file.tally(threshold)).sum::<Tally>().score(profile)
    });
    report_profiles(scores, &mut outcome);
    Ok(outcome)
}
