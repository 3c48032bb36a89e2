//! What a memory becomes: SRAM macros, block RAM, LUT RAM or flip-flops.

mod fpga;
mod macros;

use netlist::{Memory, MemoryRead};
use serde::{Deserialize, Serialize};

pub use fpga::{FpgaFamily, FpgaPacking, RamKind, Reading, pack_fpga};
pub use macros::{Column, MacroPacking, pack_macros};

/// All that packing needs to know of a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    /// Words.
    pub words: usize,
    /// Separately written parts of a word.
    pub banks: usize,
    /// Bits in one bank's part of a word.
    pub row_bits: usize,
    /// A single-port RAM with a registered read, rather than a register file.
    pub is_single_port: bool,
}

impl Shape {
    /// A netlist memory's shape.
    pub fn of(memory: &Memory) -> Shape {
        Shape {
            words: memory.depth,
            banks: memory.banks,
            row_bits: memory.row.bits(),
            is_single_port: matches!(memory.read, MemoryRead::Registered { .. }),
        }
    }

    /// Bits in a word.
    pub fn word_bits(self) -> usize {
        self.banks * self.row_bits
    }

    /// Bits stored.
    pub fn bits(self) -> u64 {
        self.words as u64 * self.word_bits() as u64
    }
}
