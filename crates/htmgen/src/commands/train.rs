//! `htmgen train`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use htm_config::ZetaConfig;
use htm_cosim::zeta::Driver;
use htm_data::{Dataset, PixelRange};
use htm_model::{ModelFile, Table, ZetaModel};
use serde_json::{Value, json};

use crate::args::{ConfigArgs, EngineArgs, Rtl, Sets, TrainingArgs, expected_cycles, file_path};
use crate::output::{Meter, Outcome};
use crate::testing::Testing;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Save the trained state to this file
    #[arg(long, value_name = "MODEL", value_parser = file_path())]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: TrainingArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

struct Training {
    tables: Vec<Table>,
    seconds: f64,
    /// In RTL: the cycles of each phase and epoch.
    phases: Option<Vec<(String, u64)>>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = args.config.load()?;
    args.out.as_deref().map(ModelFile::check_destination).transpose()?;
    if let Ok(cla) = config.cla() {
        return super::labelled::train(cla, &args.data, &args.engine, args.out.as_deref());
    }
    let zeta = config.zeta()?;
    let sets = args.data.load(zeta)?;
    let test_labels = sets.test.as_ref().map(Dataset::labels).transpose();
    let test_labels = test_labels.context("--test; `htmgen classify` takes such images")?;
    let cycles = expected_cycles(zeta, sets.train.len(), test_labels.map_or(0, <[_]>::len));
    let mut rtl = args.engine.start(&config, cycles, args.data.seed(), args.out.as_deref())?;

    let training = match &mut rtl {
        Some(rtl) => train_rtl(&mut rtl.driver, &sets.train)?,
        None => train_model(zeta, &sets.train)?,
    };
    let mut outcome = args.engine.outcome(&zeta.name);
    report(zeta, &sets, &training, &mut outcome);

    let PixelRange { lo, hi } = sets.train.pixel_range();
    let model = ModelFile {
        config: config.clone(),
        class_names: sets.train.class_names().to_vec(),
        pixel_range: (!sets.built_in).then_some((lo, hi)),
        mean_pixel: Some(sets.train.mean_pixel()),
        stream: None,
        tables: training.tables,
    };
    args.out.as_deref().map(|path| model.save(path)).transpose()?;

    match (&sets.test, &mut rtl) {
        (Some(test), Some(rtl)) => {
            Testing::on_rtl(&mut rtl.driver, test)?.report(test, "test_", &mut outcome);
        }
        (Some(test), None) => {
            Testing::on_model(&model.zeta()?, test)?.report(test, "test_", &mut outcome);
        }
        (None, _) => {
            outcome.row("accuracy", "not measured; give --test FILE or --holdout 0.2");
            outcome.set("accuracy", Value::Null);
        }
    }
    rtl.map(Rtl::finish).transpose()?;
    if let Some(path) = &args.out {
        outcome.row("saved", path.display());
    }
    Ok(outcome)
}

fn train_model(config: &ZetaConfig, set: &Dataset) -> Result<Training> {
    let (mut model, images) = (ZetaModel::new(config)?, set.images().collect::<Vec<_>>());
    let (mut meter, start) = (Meter::counting(), Instant::now());
    model.train(&images, set.labels()?, |at| meter.show("training", at.done, at.total))?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Training { tables: model.tables(), seconds, phases: None })
}

fn train_rtl(driver: &mut Driver, set: &Dataset) -> Result<Training> {
    let (images, start) = (set.images().collect::<Vec<_>>(), Instant::now());
    let run = driver.train(&images, set.labels()?, Meter::counting().into_callback())?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Training { tables: run.tables, seconds, phases: Some(run.phases) })
}

fn report(config: &ZetaConfig, sets: &Sets, training: &Training, outcome: &mut Outcome) {
    let patterns = sets.train.len();
    outcome.row("trained", format_args!("{} in {:.2} s", sets.describe(), training.seconds));
    outcome.set("patterns", patterns);
    outcome.set("classes", sets.train.class_names());
    outcome.set("seconds", training.seconds);

    let mean_count = |prefix: &str| {
        let is_count = |t: &&Table| t.name.starts_with(prefix) && t.name.ends_with(".column_count");
        let counts: Vec<_> = training.tables.iter().filter(is_count).map(|t| t.values[0]).collect();
        (f64::from(counts.iter().sum::<i32>()) / counts.len() as f64).round() as usize
    };
    let levels = 0..config.levels.len();
    let columns: Vec<_> = levels.clone().map(|at| mean_count(&format!("level{at}."))).collect();
    let of_level = |at: usize| {
        let each = if config.nodes(at) > 1 { " a node" } else { "" };
        format!("{} of {} columns{each}, ", columns[at], config.levels[at].columns.capacity)
    };
    let (learned, top_columns) = (levels.map(of_level).collect::<String>(), mean_count("top."));
    let top_room = config.top_capacity();
    outcome.row("learned", format_args!("{learned}{top_columns} of {top_room} top columns"));
    outcome.set("columns", columns[0]);
    outcome.set("columns_by_level", columns);
    outcome.set("top_columns", top_columns);

    let Some(phases) = &training.phases else { return };
    let cycles: u64 = phases.iter().map(|(_, cycles)| cycles).sum();
    let each = cycles as f64 / patterns as f64;
    outcome
        .row("training", format_args!("{each:.1} cycles a pattern, {cycles} in all (simulated)"));
    for (phase, cycles) in phases {
        outcome.row("", format_args!("{phase:<20} {cycles:>10}"));
    }
    outcome.set("cycles", cycles);
    outcome.set("cycles_per_training_pattern", each);
    let phases = phases.iter().map(|(phase, cycles)| json!({ "phase": phase, "cycles": cycles }));
    outcome.set("phases", phases.collect::<Value>());
}
