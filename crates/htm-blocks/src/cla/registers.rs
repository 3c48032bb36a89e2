//! The cla core's phases and registers.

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
    /// Takes steps.
    Run = 1,
    /// Forgets.
    Clear = 2,
}

impl Phase {
    /// Every phase, in the order of their codes.
    pub const ALL: [Phase; 3] = [Phase::Idle, Phase::Run, Phase::Clear];

    /// Its name, in lower case.
    pub const fn name(self) -> &'static str {
        ["idle", "run", "clear"][self as usize]
    }

    /// What it does.
    pub const fn doc(self) -> &'static str {
        match self {
            Phase::Idle => "Drops packets. The state can be read and written.",
            Phase::Run => "Answers each step packet with a result packet.",
            Phase::Clear => "Gives the state its first values, then goes idle. Reset starts it.",
        }
    }
}

/// Picks the phase.
pub const PHASE: Register = Register::new(
    "phase",
    0x04,
    Access::Command,
    "A write asks for a phase, which starts once the packets already begun are dealt with; new \
     packets wait for it. Refused for an unknown phase, and while another request waits. A read \
     gives the phase in force.",
    &[PHASE_CODE],
);

/// Status bit.
pub const POOL_FULL: Field =
    Field::flag("pool_full", 3, "The pool is full; a new segment replaces an unused one.");

/// What the core is doing.
pub const STATUS: Register = Register::status(&[BUSY, PENDING, IN_PACKET, POOL_FULL]);

/// Event bit.
pub const DONE: Field =
    Field::flag("done", 0, "A phase request is carried out: clear ended, or another began.");
/// Event bit.
pub const LONG_PACKET: Field = Field::flag("long_packet", 2, "The last words came without TLAST.");
/// Event bit.
pub const ALARM: Field = Field::flag("alarm", 3, "A step raised the alarm.");

const EVENT_FIELDS: &[Field] = &[DONE, SHORT_PACKET, LONG_PACKET, ALARM, UNEXPECTED_PACKET];

/// What has happened.
pub const EVENTS: Register = Register::events(EVENT_FIELDS);

/// Which events interrupt.
pub const IRQ_ENABLE: Register = Register::irq_enable(EVENT_FIELDS);

/// Counts the packets that were not taken.
pub const BAD_PACKETS: Register = Register::new(
    "bad_packets",
    0x18,
    Access::Counter,
    "Packets that were short, long or unexpected; a write clears it.",
    &[],
);

/// The pool's `count`.
pub const SEGMENTS: Register =
    Register::new("segments", 0x1c, Access::ReadOnly, "Segments in the pool.", &[]);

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
    SEGMENTS,
    STATE_TABLE,
    STATE_ROW,
    STATE_DATA,
];
