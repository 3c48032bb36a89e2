//! Counts the parts of a module's logic, as synthesis would leave them.
//!
//! Each distinct module becomes single-bit gates once, however many copies there are. Constants
//! fold, duplicates merge and unread bits drop out, so zero-extension, constant operands and
//! shifts cost what they do in Yosys.

mod arithmetic;
mod cases;
mod census;
mod chain;
mod gates;
mod loads;
mod lower;
mod luts;
mod part;
mod registers;
mod storage;

use netlist::Module;

pub use part::{Part, PerPart, cost};
pub use storage::{flip_flop_memory, fpga_ram_glue, macro_glue};

use crate::packing::FpgaFamily;

const LUT_INPUTS: usize = 4;

/// What logic is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fabric {
    /// Standard cells.
    Cells,
    /// An FPGA's LUTs, carry chains and multipliers.
    Luts(FpgaFamily),
}

/// The parts of a module, without its children and memories.
pub fn count(module: &Module, fabric: Fabric) -> PerPart {
    let mut counts = PerPart::new();
    visit(module, fabric, |_, part| *counts.entry(part).or_default() += 1.0);
    counts
}

/// Calls `found` with each part of a module, and the index of the node that it serves.
pub fn visit(module: &Module, fabric: Fabric, found: impl FnMut(usize, Part)) {
    let (gates, outputs) = lower::lower(module, fabric);
    let readers = census::readers(&gates.all, &outputs);
    match fabric {
        Fabric::Cells => census::take(&gates.all, &readers, found),
        Fabric::Luts(family) => luts::take(&gates.all, &outputs, &readers, family, found),
    }
}
