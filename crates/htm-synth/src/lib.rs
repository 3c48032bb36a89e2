//! Runs Yosys, OpenSTA and nextpnr on a design. `docs/synthesis.md` describes the flows.
//!
//! | To | Use |
//! |---|---|
//! | Get the area in a cell library | [`map_design`] |
//! | Get buffered area and static timing too | [`synthesise_asic`] |
//! | Count LUTs and block RAMs | [`map_fpga`] |
//! | Place and route on an FPGA | [`synthesise_fpga`] |
//! | Have Yosys count the memory bits | [`count_memory_bits`] |
//!
//! ```
//! use netlist::{Builder, Design, Ty};
//!
//! let m = Builder::new("parity", "Whether an odd number of four inputs is set.");
//! m.output("odd", m.input("bits", Ty::BIT.lanes(4)).sum().bit(0));
//! let design = Design::new("demo", m.finish()?)?;
//! let folder = tempfile::tempdir()?;
//! let used = htm_synth::map_fpga(&design, htm_synth::DEVICES[0], folder.path())?;
//! assert_eq!((used.luts, used.flip_flops), (1, 0));
//! # anyhow::Ok(())
//! ```

mod area;
mod asic;
mod binding;
mod buffers;
mod calibrate;
mod flat;
mod folder;
mod fpga;
mod gates;
mod harness;
mod library;
mod mapping;
mod memory_bits;
mod sources;
mod timing;
mod tool;

pub use area::{Area, Areas, ModuleArea};
pub use asic::{
    AsicOptions, AsicReport, Buffers, MAX_TIMED_CELLS, map_design, synthesise_asic,
    write_bound_verilog,
};
pub use buffers::MAX_FANOUT;
pub use calibrate::{calibrate_cells, calibrate_fpga, map_copies_once, map_to_fpga};
pub use fpga::{DEVICES, Device, FpgaReport, Resources, map_fpga, synthesise_fpga};
pub use library::Library;
pub use memory_bits::count_memory_bits;
pub use timing::{PathPoint, Timing, TimingPath};
pub use tool::tool_versions;

/// Hears of each step as it starts.
pub type Progress<'a> = &'a dyn Fn(&str);

fn period_ns(clock_mhz: f64) -> anyhow::Result<f64> {
    let is_sane = (0.001..=100_000.0).contains(&clock_mhz);
    anyhow::ensure!(is_sane, "the clock must be 0.001 to 100000 MHz, not {clock_mhz}");
    Ok(1000.0 / clock_mhz)
}
