//! A finished module: what the Verilog writer, the simulator and the budget read.

use std::ops::Index;
use std::sync::Arc;

use crate::{Op, Ty};

/// Index into [`Module::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SignalId(pub usize);

/// A signal and what drives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// Its type.
    pub ty: Ty,
    /// Its driver.
    pub op: Op,
    /// The designer's name, unique in the module. Temporaries have none.
    pub name: Option<String>,
    /// A remark for the reader of the Verilog.
    pub doc: Option<String>,
}

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
}

/// A port other than the clock and the reset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The name in Verilog, which is also its signal's.
    pub name: String,
    /// Which way it points.
    pub direction: Direction,
    /// An [`Op::Input`], or for an output an [`Op::Cast`] of the same type.
    pub signal: SignalId,
}

/// Flip-flops. `enable` and `next` say what [`Module::statements`] do to this register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its present value.
    pub signal: SignalId,
    /// The bits that each lane takes while reset is asserted, whatever `enable` is. A register
    /// without them ignores reset.
    pub reset: Option<u64>,
    /// One bit; the register holds its value while this is 0. `None` is always 1.
    pub enable: Option<SignalId>,
    /// The value after the next enabled clock edge, of the register's type.
    pub next: SignalId,
}

/// What happens at a clock edge, as the designer wrote it. The last assignment wins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// `register <= value`, both of one type.
    Assign {
        /// An [`Op::Register`].
        register: SignalId,
        /// Its new value.
        value: SignalId,
    },
    /// `if (condition) .. else ..`; one branch may be empty.
    If {
        /// One bit.
        condition: SignalId,
        /// Runs when it is 1.
        then: Vec<Statement>,
        /// Runs when it is 0.
        otherwise: Vec<Statement>,
    },
    /// `case (selector)`, doing nothing by default.
    Case {
        /// One lane.
        selector: SignalId,
        /// Distinct named constants, and what runs for each.
        arms: Vec<(SignalId, Vec<Statement>)>,
    },
}

/// Why a memory exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryRole {
    /// It holds learned state.
    State,
    /// It holds data on its way through.
    Buffer,
}

/// How a memory is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryRead {
    /// A single-port RAM, which can be block RAM or an SRAM macro. At a clock edge where `enable`
    /// is 1 and no bank is written, the output takes the word at the memory's `address`; at any
    /// other edge it holds.
    Registered {
        /// One bit.
        enable: SignalId,
    },
    /// A register file, which shows the word at its own read address without a clock.
    Combinational {
        /// Of type `Ty::index(depth)`.
        address: SignalId,
    },
}

/// `banks` arrays of `depth` rows that share their addresses; a word is one row of every bank.
///
/// Reset leaves it alone, and its contents at power-up are arbitrary. An address from `depth` up
/// must not be written, and reads an arbitrary word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Unique in the module.
    pub name: String,
    /// What it holds.
    pub doc: String,
    /// Why it exists.
    pub role: MemoryRole,
    /// Words.
    pub depth: usize,
    /// Separately written parts of a word.
    pub banks: usize,
    /// One bank's part of a word.
    pub row: Ty,
    /// Of type `Ty::index(depth)`: where writes go, and where a single-port RAM reads.
    pub address: SignalId,
    /// One 1-bit lane for each bank.
    pub write_enable: SignalId,
    /// A whole word, or one row that is offered to every bank.
    pub write_data: SignalId,
    /// How it is read.
    pub read: MemoryRead,
    /// Its [`Op::MemoryRead`].
    pub read_data: SignalId,
}

impl Memory {
    /// Bits stored.
    pub fn bits(&self) -> u64 {
        self.depth as u64 * self.banks as u64 * self.row.bits() as u64
    }
}

/// One or more copies of a child module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    /// Unique in the parent.
    pub name: String,
    /// The child. With more than one copy it holds no memory and no instance.
    pub module: Arc<Module>,
    /// How many stand side by side.
    pub copies: usize,
    /// The parent's signal for each of the child's ports. An input has the port's lanes, and
    /// feeds every copy, or `copies` times as many, a run for each. An output always has
    /// `copies` times as many.
    pub connections: Vec<SignalId>,
}

/// A register whose values are named states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateMachine {
    /// The register.
    pub signal: SignalId,
    /// The name of each value, from 0.
    pub states: Vec<String>,
}

/// A corner case that regressions should reach. It is no part of the hardware.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cover {
    /// What happened.
    pub name: String,
    /// One bit, 1 in a cycle where it happens.
    pub signal: SignalId,
}

/// A checked module without dead logic. Nodes keep the order in which they were made, which is
/// not an evaluation order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// Its name, without the design's prefix.
    pub name: String,
    /// What it does, in one or more lines.
    pub doc: String,
    /// Its ports, in order of declaration.
    pub ports: Vec<Port>,
    /// Its signals.
    pub nodes: Vec<Node>,
    /// Its registers.
    pub registers: Vec<Register>,
    /// Its clocked behaviour.
    pub statements: Vec<Statement>,
    /// Its memories.
    pub memories: Vec<Memory>,
    /// Its children.
    pub instances: Vec<Instance>,
    /// Its state machines.
    pub state_machines: Vec<StateMachine>,
    /// Its corner cases.
    pub covers: Vec<Cover>,
    /// For each port, the input ports that reach it without passing a clock edge.
    pub combinational_inputs: Vec<Vec<usize>>,
}

impl Module {
    /// Finds a port by its name, with or without the `_i` or `_o`.
    pub fn port(&self, name: &str, direction: Direction) -> Option<usize> {
        self.ports.iter().position(|port| port.direction == direction && port.is_called(name))
    }

    /// Whether anything in or below this module is clocked.
    pub fn needs_clock(&self) -> bool {
        !self.registers.is_empty()
            || !self.memories.is_empty()
            || self.instances.iter().any(|instance| instance.module.needs_clock())
    }

    /// Whether anything in or below this module is reset.
    pub fn needs_reset(&self) -> bool {
        self.registers.iter().any(|register| register.reset.is_some())
            || self.instances.iter().any(|instance| instance.module.needs_reset())
    }
}

impl Port {
    /// The name without its `_i` or `_o`.
    pub fn stem(&self) -> &str {
        self.name.strip_suffix(self.direction.suffix()).unwrap_or(&self.name)
    }

    fn is_called(&self, name: &str) -> bool {
        self.name == name || self.stem() == name
    }
}

impl Direction {
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Direction::Input => "_i",
            Direction::Output => "_o",
        }
    }
}

impl Index<SignalId> for Module {
    type Output = Node;

    fn index(&self, id: SignalId) -> &Node {
        &self.nodes[id.0]
    }
}
