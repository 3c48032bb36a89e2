//! `htmgen stream`.

mod rows;
mod summary;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use htm_config::Config;
use htm_cosim::cla::{Input, Runner};
use htm_data::LabelColumn;
use htm_model::ModelFile;
use htm_stream::{Feed, Scaling, Step, Trace};

pub use self::rows::HEADER_START;
use self::rows::Rows;
pub use self::summary::{report_cycles, report_trace};
use crate::args::{EngineArgs, Origin, SeriesArgs, file_path};
use crate::output::{Kind, Meter, Outcome, OutputFile, note};

/// The steps that go to the core back to back, if they have all arrived.
pub const BATCH: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// A preset's name, or a JSON file [default: the config of --resume]
    #[arg(required_unless_present = "resume")]
    config: Option<PathBuf>,
    /// Override a key of the config, as in predictor.horizons=[1,10]; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "config")]
    set: Vec<String>,
    /// The series as CSV, or - for standard input [default: a built-in series]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Write the rows to this file [default: standard output]
    #[arg(long, value_name = "CSV", value_parser = file_path())]
    out: Option<PathBuf>,
    /// Draw the run as one HTML page
    #[arg(long, value_name = "HTML", value_parser = file_path())]
    report: Option<PathBuf>,
    /// Save the state at the end
    #[arg(long, value_name = "MODEL", value_parser = file_path())]
    save: Option<PathBuf>,
    /// Also save it after every N steps
    #[arg(long, value_name = "N", requires = "save")]
    save_every: Option<NonZeroU64>,
    /// Go on from a saved state, with its ranges
    #[arg(long, value_name = "MODEL")]
    resume: Option<PathBuf>,
    /// Predict and watch, but learn nothing more
    #[arg(long, requires = "resume")]
    no_learning: bool,
    /// Pass over this many rows first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroU64>,
    /// Replaces the config's seed, which also decides a built-in series
    #[arg(long, value_name = "S", conflicts_with = "resume")]
    seed: Option<u32>,
    /// The column of the labels, for a classifier [default: label]
    #[arg(long, value_name = "COLUMN", requires = "data")]
    label_column: Option<LabelColumn>,
    #[arg(from_global)]
    json: bool,
    #[command(flatten)]
    series: SeriesArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    /// How to feed the core, and the state that it starts from.
    fn start(&self) -> Result<(Scaling, Option<ModelFile>)> {
        let seed = self.seed.map(|seed| format!("seed={seed}"));
        let overrides: Vec<_> = self.set.iter().cloned().chain(seed).collect();
        let config = self.config.as_ref().map(|config| Config::load(config, &overrides));
        let config = config.transpose()?;
        let Some(path) = &self.resume else {
            return Ok((Scaling::new(config.context("name a config")?.cla()?), None));
        };
        let mut model = ModelFile::load(path)?;
        if let Some(config) = config {
            htm_export::check_model(&config, &model).context("--resume")?;
            model.config = config;
        }
        Ok((Scaling::resume(&model)?, Some(model)))
    }

    /// Fails now if an output could not be written at the end.
    fn claim(&self) -> Result<[Option<OutputFile>; 2]> {
        let is_stdout = |path: &Option<PathBuf>| path.as_ref().is_some_and(|path| path == "-");
        ensure!(
            !is_stdout(&self.report) && !is_stdout(&self.save),
            "--report and --save need a file, not -"
        );
        self.save.as_deref().map(ModelFile::check_destination).transpose()?;
        let claim = |path: &Option<PathBuf>, kind| {
            path.as_deref().filter(|&path| path != "-").map(|path| OutputFile::claim(path, kind))
        };
        let out = claim(&self.out, Kind::Rows).transpose()?;
        let report = claim(&self.report, Kind::Report).transpose()?;
        ensure!(out.is_some() || !self.json, "--json needs --out FILE, as the rows take stdout");
        let paths = [&self.out, &self.report, &self.save, &self.data, &self.engine.waveform];
        for file in out.iter().chain(&report) {
            let uses = paths.iter().copied().flatten().filter(|path| file.is(path)).count();
            ensure!(
                uses == 1,
                "two options name {}; give each its own file",
                file.path().display()
            );
        }
        Ok([out, report])
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let (scaling, resumed) = args.start()?;
    let (config, [out, report]) = (scaling.config().clone(), args.claim()?);
    let origin = Origin {
        data: args.data.as_deref(),
        label_column: args.label_column.as_ref(),
        skip: args.skip,
        limit: args.limit.map(NonZeroU64::get),
        seed: config.seed.into(),
    };
    let mut feed = args.series.feed(origin, scaling)?;
    let steps = feed.known_length().unwrap_or(u64::MAX).min(u32::MAX.into()) as usize;
    let mut core = args.engine.start_stream(&config, steps, args.save.as_deref())?;
    resumed.map(|model| core.runner.load(&model.tables)).transpose()?;

    let mut rows = Rows::new(out.as_ref(), feed.scaling())?;
    let mut trace = Trace::new(&mut feed);
    let seconds = pump(&args, &mut feed, &mut core.runner, &mut rows, &mut trace)?;

    let mut outcome = args.engine.outcome(&config.name);
    outcome.row("streamed", format_args!("{} steps in {seconds:.2} s", trace.steps));
    outcome.set("seconds", seconds);
    report_cycles(core.runner.cycles(), trace.steps, &mut outcome);
    report_trace(&trace, &mut outcome);
    let is_closed = rows.is_closed();
    rows.finish()?;
    if let Some(path) = &args.save {
        save(&mut feed, &mut core.runner, path)?;
    }
    if let Some(report) = &report {
        let model = feed.scaling().save(core.runner.state()?);
        report.write(htm_report::stream_page(&model, None, Some(&trace))?.as_bytes())?;
    }
    core.finish()?;
    for path in [&args.out, &args.save, &args.report].into_iter().flatten() {
        if path != "-" {
            outcome.row("saved", path.display());
        }
    }
    if out.is_none() && !is_closed {
        note(outcome.render(false).trim_end());
    }
    Ok(if out.is_some() { outcome } else { Outcome::default() })
}

/// Runs the core to the end of the feed, and gives the seconds that the core itself took.
fn pump(
    args: &Args,
    feed: &mut Feed,
    runner: &mut Runner,
    rows: &mut Rows,
    trace: &mut Trace,
) -> Result<f64> {
    let (total, mut meter, mut seconds) = (feed.known_length(), Meter::counting(), 0.0);
    let has_more_to_write = total.is_some() && (args.save.is_some() || args.report.is_some());
    let until_saved =
        |done: u64| args.save_every.map_or(u64::MAX, |every| every.get() - done % every);
    while !rows.is_closed() || has_more_to_write {
        let (mut steps, fault) = batch(feed, (BATCH as u64).min(until_saved(trace.steps)));
        steps.iter_mut().for_each(|step| step.input.learn = !args.no_learning);
        let inputs: Vec<Input> = steps.iter().map(|step| step.input.clone()).collect();
        let start = Instant::now();
        let outputs = runner.steps(&inputs)?;
        seconds += start.elapsed().as_secs_f64();
        for (step, mut output) in steps.iter().zip(outputs) {
            output.alarm = feed.scaling().alarm(step, &output);
            trace.add(step, &output);
            rows.write(step, &output, feed.scaling());
        }
        rows.flush()?;
        fault.map_or(Ok(()), Err)?;
        if steps.is_empty() {
            break;
        }
        if let Some((path, every)) = args.save.as_ref().zip(args.save_every)
            && trace.steps % every == 0
        {
            save(feed, runner, path)?;
        }
        if let Some(total) = total.filter(|_| args.out.is_some()) {
            meter.show("streaming", trace.steps as usize, total as usize);
        }
    }
    Ok(seconds)
}

/// The next steps, without waiting for any but the first, and the fault that cut them short.
fn batch(feed: &mut Feed, most: u64) -> (Vec<Step>, Option<anyhow::Error>) {
    let mut steps = Vec::new();
    while (steps.len() as u64) < most && (steps.is_empty() || feed.is_ready()) {
        match feed.next() {
            Some(Ok(step)) => steps.push(step),
            Some(Err(fault)) => return (steps, Some(fault)),
            None => break,
        }
    }
    (steps, None)
}

fn save(feed: &mut Feed, runner: &mut Runner, path: &Path) -> Result<()> {
    feed.marked().save(runner.state()?).save(path)
}
