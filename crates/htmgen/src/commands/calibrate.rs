//! `htmgen calibrate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use htm_budget::Target;
use htm_budget::packing::FpgaFamily;
use htm_synth::{Library, calibrate_cells, calibrate_fpga};

use crate::args::file_path;
use crate::output::{Kind, Meter, Outcome, OutputFile};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true).args(["liberty", "fpga"]))]
pub struct Args {
    /// A standard-cell library, plain or gzipped
    #[arg(long, value_name = "FILE")]
    liberty: Option<PathBuf>,
    /// Liberty files of SRAM macros, or folders of them [default: `sram` beside the library]
    #[arg(long, value_name = "FILE_OR_DIR", num_args = 1.., conflicts_with = "fpga")]
    sram: Vec<PathBuf>,
    /// Take no SRAM macros
    #[arg(long, conflicts_with_all = ["sram", "fpga"])]
    no_sram: bool,
    /// A family of FPGAs
    #[arg(long, value_name = "FAMILY", ignore_case = true, value_parser = family_parser())]
    fpga: Option<FpgaFamily>,
    /// The tech file to write
    #[arg(long, value_name = "TECH", value_parser = file_path())]
    out: PathBuf,
    /// Keep Yosys's scripts and results in this folder, for reading and for a quicker second run
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
}

fn family_parser() -> impl TypedValueParser<Value = FpgaFamily> {
    PossibleValuesParser::new(FpgaFamily::ALL.map(FpgaFamily::name)).try_map(|name| {
        FpgaFamily::ALL
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(&name))
            .ok_or(name)
    })
}

pub fn run(args: Args) -> Result<Outcome> {
    let (out, scratch) = (OutputFile::claim(&args.out, Kind::Tech)?, tether::Scratch::new()?);
    let work = args.work.as_deref().unwrap_or(scratch.path());
    let meter = || Meter::waiting("synthesising primitives with Yosys");
    let tech = if let Some(family) = args.fpga {
        let _meter = meter();
        calibrate_fpga(family, work)?
    } else {
        let liberty = args.liberty.unwrap_or_default();
        let srams = super::synth::sram_paths(&liberty, &args.sram, args.no_sram);
        let (library, _meter) = (Library::open(&liberty, &srams)?, meter());
        calibrate_cells(&library, work)?
    };
    out.write(tech.to_json().as_bytes())?;

    let mut outcome = Outcome::default();
    let macros = if let Target::Cells(cells) = &tech.target { cells.macros.len() } else { 0 };
    outcome.row("tech", format_args!("{}, with {macros} SRAM macros", tech.name));
    let error = 100.0 * tech.primitive_error;
    outcome.row("error", format_args!("{error:.1}% on a single primitive (root mean square)"));
    outcome.row("saved", out.path().display());
    outcome.set("tech", tech.name);
    outcome.set("macros", macros);
    outcome.set("primitive_error", tech.primitive_error);
    outcome.set("out", out.path().to_string_lossy());
    Ok(outcome)
}
