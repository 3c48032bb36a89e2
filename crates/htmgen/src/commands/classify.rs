//! `htmgen classify`.

use std::path::PathBuf;

use anyhow::Result;
use htm_model::ModelFile;

use crate::args::{EngineArgs, Rtl, TestArgs, expected_cycles, file_path};
use crate::output::{Kind, Outcome, OutputFile, predictions, report_counts};
use crate::testing::Testing;

#[derive(clap::Args)]
pub struct Args {
    /// A file from `htmgen train --out`
    model: PathBuf,
    /// Write each image's class and beliefs to this CSV file
    #[arg(long, value_name = "CSV", value_parser = file_path())]
    out: Option<PathBuf>,
    #[command(flatten)]
    data: TestArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let model = ModelFile::load(&args.model)?;
    if model.config.cla().is_ok() {
        return super::labelled::classify(&model, &args.data, &args.engine, args.out.as_deref());
    }
    let zeta = model.config.zeta()?;
    let out = args.out.as_deref().map(|path| OutputFile::claim(path, Kind::Predictions));
    let out = out.transpose()?;
    let set = args.data.load(&model)?;
    let cycles = expected_cycles(zeta, 0, set.images.len());
    let mut rtl =
        args.engine.start(&model.config, cycles, args.data.seed(), args.out.as_deref())?;

    let testing = match &mut rtl {
        Some(Rtl { driver, .. }) => {
            driver.load(&model.tables)?;
            Testing::on_rtl(driver, &set.images)?
        }
        None => Testing::on_model(&model.zeta()?, &set.images)?,
    };
    let mut outcome = args.engine.outcome(&zeta.name);
    testing.report(&set.images, "", &mut outcome);
    let answers = testing.predictions.iter().map(|prediction| prediction.class);
    report_counts(set.images.class_names(), answers, set.images.labels().is_ok(), &mut outcome);
    if let Some(out) = out {
        out.write(&predictions::to_csv(zeta, &set, &testing.predictions)?[..])?;
        outcome.row("saved", out.path().display());
    }
    rtl.map(Rtl::finish).transpose()?;
    Ok(outcome)
}
