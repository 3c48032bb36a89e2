//! How a core can be wrong, and where it was.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

/// The first thing that a core did wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Clock edges since the run began.
    pub cycle: u64,
    /// What the host was doing.
    pub place: Place,
    /// What was wrong.
    pub fault: Fault,
    /// Waveforms of the cycles that led to it: the simulator's, then Verilator's if they differ.
    pub waveforms: Vec<PathBuf>,
}

/// What the host is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The phase that it last asked for, or whose learned state it is reading.
    pub phase: String,
    /// From 0 in each phase: the image or step whose result is due, or else the one being sent.
    pub sample: Option<usize>,
    /// The table and row of learned state that it is reading or writing.
    pub row: Option<(String, usize)>,
}

/// What was wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The two engines disagree on an output.
    Port {
        /// The port's name.
        signal: &'static str,
        /// Its bits in the simulator, lowest word first.
        simulator: Vec<u64>,
        /// Its bits in Verilator.
        verilator: Vec<u64>,
    },
    /// A result differs from the model's.
    Result {
        /// The part of the result packet.
        field: String,
        /// The model's value.
        model: i64,
        /// The core's.
        rtl: i64,
    },
    /// The learned state differs from the model's.
    State {
        /// The table's name.
        table: String,
        /// From 0.
        row: usize,
        /// From 0.
        field: usize,
        /// The model's value.
        model: i32,
        /// The core's.
        rtl: i32,
    },
    /// A register, or the interrupt line, does not hold what it should.
    Register {
        /// The register, with the field after a dot.
        name: String,
        /// What the register map and the model imply.
        expected: u32,
        /// What the core has.
        rtl: u32,
    },
    /// The core broke a rule of AXI, of its packet formats or of its register map.
    Protocol(String),
    /// The watchdog ran out.
    Hang {
        /// What never came.
        waiting_for: &'static str,
        /// How long the host waited.
        cycles: u64,
    },
    /// The Verilog ended the simulation, or its logic never settled.
    Stopped(String),
}

impl Mismatch {
    /// Whether the Verilog is at fault, and not the netlist that the simulator runs.
    pub fn engines_differ(&self) -> bool {
        matches!(self.fault, Fault::Port { .. } | Fault::Stopped(_))
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "cycle {}, phase {}", self.cycle, self.place.phase)?;
        if let Some(sample) = self.place.sample {
            write!(f, ", sample {sample}")?;
        }
        if let Some((table, row)) = &self.place.row {
            write!(f, ", at row {row} of {table}")?;
        }
        write!(f, ": {}", self.fault)?;
        self.waveforms.iter().try_for_each(|path| write!(f, "\nwaveform: {}", path.display()))
    }
}

impl std::error::Error for Mismatch {}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Fault::Port { signal, simulator, verilator } => {
                let (simulator, verilator) = (hex(simulator), hex(verilator));
                write!(f, "{signal} is {simulator} in the simulator and {verilator} in Verilator")
            }
            Fault::Result { field, model, rtl } => {
                write!(f, "the result's {field} is {model} in the model and {rtl} in the RTL")
            }
            Fault::State { table, row, field, model, rtl } => write!(
                f,
                "{table}, row {row}, field {field} is {model} in the model and {rtl} in the RTL"
            ),
            Fault::Register { name, expected, rtl } => {
                write!(f, "{name} should be {expected:#x}, and is {rtl:#x} in the RTL")
            }
            Fault::Protocol(broken) => f.write_str(broken),
            Fault::Hang { waiting_for, cycles } => {
                write!(f, "the core hangs: the host waited {cycles} cycles for {waiting_for}")
            }
            Fault::Stopped(why) => f.write_str(why),
        }
    }
}

fn hex(words: &[u64]) -> String {
    let digits: String = words.iter().rev().map(|word| format!("{word:016x}")).collect();
    format!("0x{:0>1}", digits.trim_start_matches('0'))
}
