//! `htmgen explore`.

mod folder;
mod text;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use htm_budget::parse_count;
use htm_config::{Config, ZetaConfig};
use htm_eval::{Explorer, Goals, Knob, Space, Swarm, Trial, with_time_fields};

use self::folder::Folder;
use crate::args::{ConfigArgs, LimitArgs, TechArgs, ValidationArgs, file_path};
use crate::output::{Kind, Meter, Outcome, OutputFile};

pub use folder::SEARCH_FILE;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Write the search, and a config for each design on the front, to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Draw the front as one HTML page
    #[arg(long, value_name = "HTML", value_parser = file_path())]
    report: Option<PathBuf>,
    #[command(flatten)]
    tech: TechArgs,
    #[command(flatten)]
    sizes: SizeArgs,
    #[command(flatten)]
    swarm: SwarmArgs,
    #[command(flatten)]
    goals: GoalArgs,
    #[command(flatten)]
    data: ValidationArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Capacities to try, in place of those around the config's")]
struct SizeArgs {
    /// The level's columns, as in 48,96
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    columns: Option<Vec<usize>>,
    /// Temporal groups
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    groups: Option<Vec<usize>>,
    /// Top columns
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    top_columns: Option<Vec<usize>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The swarm, for a cla core")]
struct SwarmArgs {
    /// Try these values, as in fields.0.buckets=32,64, and turn only such keys; may be repeated
    #[arg(long = "try", value_name = "KEY=LIST")]
    knobs: Vec<Knob>,
    /// The most designs to try [default: 96]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
}

impl SizeArgs {
    /// The columns that a swarm is to try.
    fn knob(self) -> Result<Option<Knob>> {
        ensure!(
            self.groups.or(self.top_columns).is_none(),
            "--groups and --top-columns are for zeta cores"
        );
        let values = |columns: Vec<usize>| columns.into_iter().map(Into::into).collect();
        Ok(self
            .columns
            .map(|columns| Knob { key: "layers.0.pooler.columns".into(), values: values(columns) }))
    }

    fn get(self, config: &ZetaConfig) -> Space {
        let around = Space::around(config);
        Space {
            columns: self.columns.unwrap_or(around.columns),
            groups: self.groups.unwrap_or(around.groups),
            top_columns: self.top_columns.unwrap_or(around.top_columns),
        }
    }
}

#[derive(clap::Args)]
struct GoalArgs {
    #[command(flatten)]
    limits: LimitArgs,
    /// Images or steps a second, at --clock-mhz
    #[arg(long, value_name = "N", value_parser = parse_count)]
    min_throughput: Option<f64>,
    /// On the validation images, as in 0.97 or 97%
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    min_accuracy: Option<f64>,
    /// A predictor's mean absolute error on the validation rows
    #[arg(long, value_name = "ERROR", value_parser = parse_count)]
    max_error: Option<f64>,
}

impl GoalArgs {
    fn get(&self, clock_mhz: f64) -> Goals {
        let mut limits = self.limits.get();
        let pace =
            self.min_throughput.filter(|&rate| rate > 0.0).map(|rate| clock_mhz * 1e6 / rate);
        limits.cycles_per_inference =
            limits.cycles_per_inference.into_iter().chain(pace).reduce(f64::min);
        Goals { limits, accuracy: self.min_accuracy, error: self.max_error }
    }
}

fn parse_share(text: &str) -> Result<f64> {
    // Moving the point in the text keeps 97.1% the very number that 0.971 is.
    let share = match text.strip_suffix('%') {
        Some(percent) => parse_count(&format!("{}e-2", percent.trim()))?,
        None => parse_count(text)?,
    };
    ensure!(share <= 1.0, "give a share from 0 to 1, or a percentage as in 97%");
    Ok(share)
}

pub fn run(args: Args) -> Result<Outcome> {
    let (config, (tech, options)) = (args.config.load()?, args.tech.load()?);
    let goals = args.goals.get(options.clock_mhz);
    // The report may be in the folder, which is made first.
    let claim = |candidates| {
        let folder = args.out.map(|path| Folder::claim(path, candidates)).transpose()?;
        let report = args.report.map(|path| OutputFile::claim(&path, Kind::Report)).transpose()?;
        anyhow::Ok((folder, report))
    };
    let progress = Meter::counting().into_shared();
    let SwarmArgs { knobs, trials } = args.swarm;
    let explorer;
    let ((folder, report), search) = match &config {
        Config::Zeta(zeta) => {
            ensure!(knobs.is_empty() && trials.is_none(), "--try and --trials are for cla cores");
            explorer = Explorer::new(&config, &args.sizes.get(zeta), &tech, options, goals)?;
            let (train, validation) = args.data.load(zeta)?;
            (claim(explorer.candidates())?, explorer.run(&train, &validation, &progress)?)
        }
        Config::Cla(cla) => {
            let (mut swarm, data) =
                (Swarm::new(&config, &tech, options, goals)?, args.data.into_training());
            swarm.knobs = knobs.into_iter().chain(args.sizes.knob()?).collect();
            (swarm.trials, swarm.seed) = (trials.unwrap_or(swarm.trials), data.seed());
            let samples = data.samples(&with_time_fields(cla))?;
            let validation = samples.test.as_deref().unwrap_or_default();
            let trial =
                Trial { training: &samples.train, validation, span: samples.scaling.span() };
            (claim(&[])?, swarm.run(trial, &progress)?)
        }
    };
    drop(progress);

    let mut outcome = Outcome::default();
    text::report(&search, &mut outcome);
    outcome.set_all(search.to_value());
    if let Some(folder) = folder {
        folder.write(&search)?;
        let files = format!("{} configs and {SEARCH_FILE}", search.front.len());
        outcome.row("saved", format_args!("{files} in {}", folder.path.display()));
    }
    if let Some(report) = report {
        report.write(htm_report::search_page(&search).as_bytes())?;
        outcome.row("saved", report.path().display());
    }
    outcome.failed = search.front.is_empty();
    Ok(outcome)
}
