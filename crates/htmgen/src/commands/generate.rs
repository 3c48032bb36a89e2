//! `htmgen generate`.

use std::path::PathBuf;

use anyhow::Result;
use htm_export::{Options, Package};
use htm_model::ModelFile;

use crate::args::{ConfigArgs, VariantArgs};
use crate::output::Outcome;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// The folder to write into; it is made if it is missing
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Add the memory images of this trained state
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    variant: VariantArgs,
    /// Generate this block alone, such as tam or normalizer
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let config = args.config.load()?;
    let model = args.model.as_deref().map(ModelFile::load).transpose()?;
    let options = Options { variant: args.variant.get(), block: args.block, model: model.as_ref() };
    let package = Package::new(&config, &options)?;
    let written = package.write(&args.out)?;

    let paths = package.files().map(|(path, _)| path);
    let others: Vec<_> = paths.filter(|path| !package.verilog.iter().any(|v| v == path)).collect();
    let mut outcome = Outcome::default();
    outcome.row("top", &package.top);
    let (modules, folder) = (package.verilog.len(), args.out.display());
    outcome.row("verilog", format_args!("{modules} modules in {folder}"));
    for (index, path) in others.iter().enumerate() {
        outcome.row(if index == 0 { "beside it" } else { "" }, path);
    }
    for path in &written.removed {
        outcome.row("removed", format_args!("{path}, which this core no longer has"));
    }
    for path in &written.kept {
        outcome.row("kept", format_args!("{path}, which this core no longer has, but was edited"));
    }
    outcome.set("top", &*package.top);
    outcome.set("files", &package.verilog[..]);
    outcome.set("other_files", others);
    outcome.set("removed", written.removed);
    outcome.set("kept", written.kept);
    Ok(outcome)
}
