//! The logic inside memory wrappers. It is so regular that it is counted, not built.

use super::{Part, PerPart};
use crate::packing::{FpgaPacking, MacroPacking, RamKind, Shape};

fn parts<const N: usize>(counts: [(Part, usize); N]) -> PerPart {
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(part, n)| (part, n as f64)).collect()
}

/// A memory made of flip-flops.
pub fn flip_flop_memory(shape: Shape) -> PerPart {
    let output_bits = if shape.is_single_port { shape.word_bits() } else { 0 };
    let stored_bits = shape.bits() as usize + output_bits;
    parts([
        (Part::FlipFlop, stored_bits),
        (Part::StoredBit, stored_bits),
        (Part::ReadMux, (shape.words - 1) * shape.word_bits()),
        (Part::RowDecoder, shape.words * shape.banks),
    ])
}

/// What joins macros in depth.
pub fn macro_glue(packing: &MacroPacking) -> PerPart {
    let joints = packing.columns.iter().map(|column| (column.stack.len() - 1) * column.bits);
    parts([(Part::ReadMux, joints.sum()), (Part::RowDecoder, packing.macros().count())])
}

/// What joins an FPGA's RAM cells in depth, the register behind a LUT RAM, and the bypass that
/// lets a block RAM stand for a register file.
pub fn fpga_ram_glue(shape: Shape, packing: FpgaPacking) -> PerPart {
    let is_registered = shape.is_single_port && packing.kind == RamKind::Lut;
    let is_bypassed = !shape.is_single_port && packing.kind == RamKind::Block;
    parts([
        (Part::FlipFlop, if is_registered || is_bypassed { shape.word_bits() } else { 0 }),
        (Part::ReadMux, (packing.slices - usize::from(!is_bypassed)) * shape.word_bits()),
        (Part::RowDecoder, (packing.slices - 1) * shape.banks),
    ])
}
