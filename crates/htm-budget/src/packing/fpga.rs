//! Predicts which RAM cells Yosys 0.23 picks for a memory wrapper.
//!
//! Each bank is an array of its own. Yosys scores every cell at every port width, with the
//! multiplexers that join cells in depth, against one point a bit for flip-flops.

use netlist::{Memory, MemoryRead, Module, Op, SignalId};
use serde::{Deserialize, Serialize};

use super::Shape;

/// A family of FPGAs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FpgaFamily {
    /// Lattice iCE40.
    Ice40,
    /// Lattice ECP5.
    Ecp5,
}

impl FpgaFamily {
    /// Every family.
    pub const ALL: [FpgaFamily; 2] = [FpgaFamily::Ice40, FpgaFamily::Ecp5];

    /// Its name, which is also that of its built-in tech.
    pub fn name(self) -> &'static str {
        match self {
            FpgaFamily::Ice40 => "ice40",
            FpgaFamily::Ecp5 => "ecp5",
        }
    }
}

/// A kind of RAM cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RamKind {
    /// `SB_RAM40_4K`, `DP16KD` or `PDPW16KD`.
    Block,
    /// `TRELLIS_DPR16X4`.
    Lut,
}

/// The RAM cells of one memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FpgaPacking {
    /// Their kind.
    pub kind: RamKind,
    /// How many, in all banks together.
    pub cells: usize,
    /// Slices of the address range, which a multiplexer joins.
    pub slices: usize,
}

impl FpgaPacking {
    /// How many of its cells are LUT RAM.
    pub fn lut_rams(self) -> u64 {
        if self.kind == RamKind::Lut { self.cells as u64 } else { 0 }
    }
}

/// Where the clock stands in a memory's read path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Behind the array: a single-port RAM.
    Registered,
    /// On the address of a register file. Yosys moves that register into the memory.
    RegisteredAddress,
    /// Nowhere.
    Combinational,
}

impl Reading {
    /// How a memory of this module is read.
    pub fn of(owner: &Module, memory: &Memory) -> Reading {
        fn is_register(module: &Module, signal: SignalId) -> bool {
            match module[signal].op {
                Op::Cast(source) | Op::Bits { source, .. } => is_register(module, source),
                ref op => matches!(op, Op::Register(_)),
            }
        }
        match memory.read {
            MemoryRead::Registered { .. } => Reading::Registered,
            MemoryRead::Combinational { address } if is_register(owner, address) => {
                Reading::RegisteredAddress
            }
            MemoryRead::Combinational { .. } => Reading::Combinational,
        }
    }
}

/// One way to use a RAM cell.
struct Mode {
    kind: RamKind,
    cost: usize,
    words: usize,
    bits: usize,
    /// Bits under one write enable. Slices share a cell in steps of this.
    granule: usize,
    /// Reading takes a second port, which costs two points.
    separate_read: bool,
}

fn modes(family: FpgaFamily) -> Vec<Mode> {
    let block = |cost, words, bits, granule, separate_read| Mode {
        kind: RamKind::Block,
        cost,
        words,
        bits,
        granule,
        separate_read,
    };
    match family {
        FpgaFamily::Ice40 => {
            let plain = [2, 4, 8].map(|bits| block(64, 4096 / bits, bits, bits, true));
            let masked = [2, 4, 8, 16].map(|bits| block(64, 4096 / bits, bits, 1, true));
            plain.into_iter().chain(masked).collect()
        }
        FpgaFamily::Ecp5 => vec![
            Mode {
                kind: RamKind::Lut,
                cost: 4,
                words: 16,
                bits: 4,
                granule: 4,
                separate_read: true,
            },
            block(128, 16384, 1, 1, false),
            block(128, 8192, 2, 2, false),
            block(128, 4096, 4, 4, false),
            block(128, 2048, 9, 9, false),
            block(128, 1024, 18, 9, false),
            block(128, 512, 36, 9, true),
        ],
    }
}

/// The RAM cells that Yosys picks, or `None` for flip-flops.
pub fn pack_fpga(shape: Shape, reading: Reading, family: FpgaFamily) -> Option<FpgaPacking> {
    // Scores are in half points.
    let mut best = (2 * shape.words * shape.row_bits, None);
    for mode in modes(family) {
        if mode.kind == RamKind::Block && reading == Reading::Combinational {
            continue;
        }
        let slices = shape.words.div_ceil(mode.words);
        let cells = (slices * shape.row_bits.next_multiple_of(mode.granule)).div_ceil(mode.bits);
        let joining = if slices > 1 { (slices - 1) * shape.row_bits + slices } else { 0 };
        // A word that is being written must be passed around the cell, for six points.
        let bypass = if reading == Reading::RegisteredAddress { 12 } else { 0 };
        let score = 2 * mode.cost * cells + joining + 4 * usize::from(mode.separate_read) + bypass;
        if score < best.0 {
            let cells = cells * shape.banks;
            best = (score, Some(FpgaPacking { kind: mode.kind, cells, slices }));
        }
    }
    best.1
}
