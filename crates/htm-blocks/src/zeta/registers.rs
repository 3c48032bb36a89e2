//! The zeta core's phases and registers.

use crate::bus::register_map::{Access, Field, Register};
pub use crate::bus::register_map::{
    BUSY, GOOD_PACKETS, ID, IN_PACKET, PENDING, PHASE_CODE, SHORT_PACKET, STATE_DATA, STATE_ROW,
    STATE_TABLE, UNEXPECTED_PACKET,
};

/// What the core does with the packets that it is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// See [`Phase::doc`], as for the others.
    Idle = 0,
    /// Classifies.
    Infer = 1,
    /// Forgets.
    Clear = 2,
    /// First step of training.
    LearnColumns = 3,
    /// Second step.
    LearnTam = 4,
    /// Third step.
    Group = 5,
    /// Last step, once for each epoch.
    LearnTop = 6,
}

impl Phase {
    /// Every phase, in the order of their codes.
    pub const ALL: [Phase; 7] = [
        Phase::Idle,
        Phase::Infer,
        Phase::Clear,
        Phase::LearnColumns,
        Phase::LearnTam,
        Phase::Group,
        Phase::LearnTop,
    ];

    /// Its name, in lower case.
    pub const fn name(self) -> &'static str {
        ["idle", "infer", "clear", "learn_columns", "learn_tam", "group", "learn_top"]
            [self as usize]
    }

    /// What it does.
    pub const fn doc(self) -> &'static str {
        match self {
            Phase::Idle => "Drops packets. The learned state can be read and written.",
            Phase::Infer => "Answers each image packet with a result packet.",
            Phase::Clear => "Forgets all that was learned, then goes idle.",
            Phase::LearnColumns => "Learns a level's columns from training packets.",
            Phase::LearnTam => "Counts which columns win, and which follow each other.",
            Phase::Group => "Forms the temporal groups and their PCG, then goes idle.",
            Phase::LearnTop => "Trains the top node on training packets, for one epoch.",
        }
    }

    /// Whether an inference-only core lacks it.
    pub const fn learns(self) -> bool {
        self as u32 >= Phase::LearnColumns as u32
    }
}

/// The epoch of [`Phase::LearnTop`], or the level that a phase trains.
pub const PHASE_EPOCH: Field = Field::new(
    "epoch",
    8,
    8,
    "From 0: for learn_top the epoch, and for the other steps of training the level; otherwise 0.",
);

/// Picks the phase.
pub const PHASE: Register = Register::new(
    "phase",
    0x04,
    Access::Command,
    "A write asks for a phase, which starts once the packets already begun are dealt with; new \
     packets wait for it. Refused for an unknown phase or epoch, and while another request waits. \
     A read gives the phase in force.",
    &[PHASE_CODE, PHASE_EPOCH],
);

/// Status bit.
pub const TRAINED: Field = Field::flag("trained", 3, "The top node holds a column.");
/// Status bit.
pub const COLUMNS_FULL: Field = Field::flag(
    "columns_full",
    4,
    "A node's column memory is full, so a novel window adds no column.",
);
/// Status bit.
pub const TOP_FULL: Field =
    Field::flag("top_full", 5, "The top node is full; training only moves its weights.");

/// What the core is doing.
pub const STATUS: Register =
    Register::status(&[BUSY, PENDING, IN_PACKET, TRAINED, COLUMNS_FULL, TOP_FULL]);

/// Event bit.
pub const DONE: Field = Field::flag(
    "done",
    0,
    "A phase request is carried out: clear or group ended, or another began.",
);
/// Event bit.
pub const LONG_PACKET: Field = Field::flag("long_packet", 2, "The last pixels came without TLAST.");
/// Event bit.
pub const BAD_LABEL: Field = Field::flag("bad_label", 3, "A label was not a class.");
/// Event bit.
pub const UNTRAINED: Field =
    Field::flag("untrained", 5, "An image was classified before training.");

const EVENT_FIELDS: &[Field] =
    &[DONE, SHORT_PACKET, LONG_PACKET, BAD_LABEL, UNEXPECTED_PACKET, UNTRAINED];

/// What has happened.
pub const EVENTS: Register = Register::events(EVENT_FIELDS);

/// Which events interrupt.
pub const IRQ_ENABLE: Register = Register::irq_enable(EVENT_FIELDS);

/// Counts the others.
pub const BAD_PACKETS: Register = Register::new(
    "bad_packets",
    0x18,
    Access::Counter,
    "Packets that were short, long, mislabelled or unexpected; a write clears it.",
    &[],
);

/// The levels' column count.
pub const COLUMNS: Register = Register::new(
    "columns",
    0x1c,
    Access::ReadOnly,
    "Columns in all the nodes of the levels.",
    &[],
);

/// The top node's column count.
pub const TOP_COLUMNS: Register =
    Register::new("top_columns", 0x20, Access::ReadOnly, "Columns in the top node.", &[]);

/// Every register, by address. Any other address, and a write without all four strobes, is
/// refused. A refusal is the response SLVERR, and changes nothing.
pub const ALL: &[Register] = &[
    ID,
    PHASE,
    STATUS,
    EVENTS,
    IRQ_ENABLE,
    GOOD_PACKETS,
    BAD_PACKETS,
    COLUMNS,
    TOP_COLUMNS,
    STATE_TABLE,
    STATE_ROW,
    STATE_DATA,
];
