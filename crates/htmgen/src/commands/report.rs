//! `htmgen report`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use htm_budget::{Estimate, estimate};
use htm_config::{Config, Preset};
use htm_eval::{Confusion, Figure, Search};
use htm_model::{ClaModel, ModelFile};
use htm_report::{Test, config_page, model_page, search_page, stream_page};
use htm_stream::{Feed, Scaling, Trace};

use super::explore::SEARCH_FILE;
use crate::args::{TechArgs, TestArgs, ValidationArgs, file_path};
use crate::output::{Kind, Outcome, OutputFile};

/// Enough of a file to tell what it is.
const HEAD_BYTES: u64 = 4096;
const MODEL_MARK: &[u8] = b"HTMGENMD";
const SEARCH_KEY: &str = "\"htmgen_search\"";

#[derive(clap::Args)]
#[command(mut_arg("data", |data| data.help(
    "A model's test images [default: built-in digits]. A config trains on four fifths of them. \
     A cla core runs over this series"
)))]
pub struct Args {
    /// A preset, a config, a model from `htmgen train`, or a search from `htmgen explore`
    #[arg(value_name = "CONFIG_OR_MODEL")]
    subject: PathBuf,
    /// The page to write
    #[arg(long, value_name = "HTML", value_parser = file_path())]
    out: PathBuf,
    /// Override a key of a config, as in top.epochs=3; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    tech: TechArgs,
    #[command(flatten)]
    data: TestArgs,
}

enum Subject {
    Config(Config),
    Model(ModelFile),
    Search(Box<Search>),
}

impl Subject {
    fn load(path: &Path, overrides: &[String]) -> Result<Subject> {
        let is_preset = Preset::find(&path.to_string_lossy()).is_ok();
        let file = if path.is_dir() { path.join(SEARCH_FILE) } else { path.to_owned() };
        let mut head = Vec::new();
        if !is_preset && file.is_file() {
            File::open(&file)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        }
        let subject = if head.starts_with(MODEL_MARK) {
            Subject::Model(ModelFile::load(&file)?)
        } else if String::from_utf8_lossy(&head).contains(SEARCH_KEY)
            || (!is_preset && path.is_dir())
        {
            Subject::Search(Box::new(Search::load(&file)?))
        } else {
            return Config::load(path, overrides).map(Subject::Config);
        };
        ensure!(overrides.is_empty(), "--set changes only a config; drop it");
        Ok(subject)
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let subject = Subject::load(&args.subject, &args.set)?;
    let (out, (tech, options)) = (OutputFile::claim(&args.out, Kind::Report)?, args.tech.load()?);
    let source = args.data.file().and_then(Path::file_name).map(|name| name.display().to_string());
    let mut outcome = Outcome::default();
    outcome.set("accuracy", None::<f64>);
    let (page, test) = match (subject, source) {
        (Subject::Config(Config::Cla(config)), _) => {
            let estimate = estimate(&Config::Cla(config.clone()), &tech, &options)?;
            let feed = args.data.feed(Scaling::new(&config))?;
            (run_page(ClaModel::new(&config)?, feed, &estimate, &mut outcome)?, None)
        }
        (Subject::Model(model), _) if model.config.cla().is_ok() => {
            let estimate = estimate(&model.config, &tech, &options)?;
            match args.data.names_series() {
                true => {
                    let feed = args.data.feed(Scaling::resume(&model)?)?;
                    (run_page(model.cla()?, feed, &estimate, &mut outcome)?, None)
                }
                false => (stream_page(&model, Some(&estimate), None)?, None),
            }
        }
        (Subject::Search(search), source) => {
            ensure!(
                source.is_none() && args.tech.is_default(),
                "a search keeps the data, tech and clock that it ran with; give those to `htmgen explore`"
            );
            (search_page(&search), None)
        }
        (Subject::Config(config), None) => {
            (config_page(&config, &estimate(&config, &tech, &options)?), None)
        }
        (Subject::Config(config), Some(source)) => {
            let estimate = estimate(&config, &tech, &options)?;
            let (model, test) = train_and_test(config, args.data, &source)?;
            (model_page(&model, &estimate, Some(&test))?, Some(test))
        }
        (Subject::Model(model), source) => {
            let built_in = model.pixel_range.is_none().then(|| "the built-in digits".to_owned());
            let test = source.or(built_in).map(|source| {
                let confusion = Confusion::new(&model.zeta()?, &args.data.load(&model)?.images)?;
                anyhow::Ok(Test { source, confusion })
            });
            let (test, estimate) = (test.transpose()?, estimate(&model.config, &tech, &options)?);
            (model_page(&model, &estimate, test.as_ref())?, test)
        }
    };
    out.write(page.as_bytes())?;

    if let Some(Test { source, confusion }) = &test {
        let accuracy = Figure::Accuracy.show(confusion.accuracy());
        outcome.row("accuracy", format_args!("{accuracy} on {source} (simulated)"));
        outcome.set("accuracy", confusion.accuracy());
    }
    outcome.row("saved", out.path().display());
    outcome.set("file", out.path().display().to_string());
    outcome.set("bytes", page.len());
    Ok(outcome)
}

/// Runs a streaming core over a series, learning as it goes.
fn run_page(
    mut core: ClaModel,
    mut feed: Feed,
    estimate: &Estimate,
    outcome: &mut Outcome,
) -> Result<String> {
    let mut trace = Trace::new(&mut feed);
    while let Some(step) = feed.next().transpose()? {
        let mut output = core.step(&step.input)?.clone();
        output.alarm = feed.scaling().alarm(&step, &output);
        trace.add(&step, &output);
    }
    super::stream::report_trace(&trace, outcome);
    stream_page(&feed.scaling().save(core.tables()), Some(estimate), Some(&trace))
}

fn train_and_test(config: Config, data: TestArgs, source: &str) -> Result<(ModelFile, Test)> {
    let zeta = config.zeta()?;
    let (train, held_out) = ValidationArgs::from(data).load(zeta)?;
    let model = htm_eval::train(zeta, &train)?;
    let source = format!("a held-out part of {source}");
    let test = Test { source, confusion: Confusion::new(&model, &held_out)? };
    let class_names = train.class_names().to_vec();
    Ok((
        ModelFile {
            config,
            class_names,
            pixel_range: None,
            mean_pixel: None,
            stream: None,
            tables: model.tables(),
        },
        test,
    ))
}
