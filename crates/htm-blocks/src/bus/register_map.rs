//! The one description of the AXI4-Lite registers, from which the hardware, the drivers and the
//! datasheet are made.

/// Bits of `s_axil_awaddr` and `s_axil_araddr`.
pub const ADDRESS_BITS: u32 = 8;

/// How a register behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Shows the hardware's present value; a write is refused.
    ReadOnly,
    /// Hardware sets each bit, and writing 1 clears it.
    Events,
    /// Read and written; picks the events that raise the interrupt.
    InterruptMask,
    /// Counts up and saturates; any write makes it 0.
    Counter,
    /// Read and written through the block that owns it, which may refuse.
    Command,
}

/// Some bits of a register or of a packet's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// In lower case.
    pub name: &'static str,
    /// Its lowest bit.
    pub low: u32,
    /// Its bits.
    pub width: u32,
    /// What it means.
    pub doc: &'static str,
}

/// A 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// In lower case.
    pub name: &'static str,
    /// Its byte address.
    pub offset: u32,
    /// How it behaves.
    pub access: Access,
    /// What it is for.
    pub doc: &'static str,
    /// From bit 0 up. A register that is one number has none.
    pub fields: &'static [Field],
}

impl Field {
    pub(crate) const fn new(name: &'static str, low: u32, width: u32, doc: &'static str) -> Field {
        Field { name, low, width, doc }
    }

    pub(crate) const fn flag(name: &'static str, bit: u32, doc: &'static str) -> Field {
        Field::new(name, bit, 1, doc)
    }

    /// Its bits, in place.
    pub const fn mask(self) -> u32 {
        (u32::MAX >> (32 - self.width)) << self.low
    }

    /// Its value in `word`.
    pub const fn get(self, word: u32) -> u32 {
        (word & self.mask()) >> self.low
    }

    /// A word with `value` in this field.
    pub const fn put(self, value: u32) -> u32 {
        (value << self.low) & self.mask()
    }
}

impl Access {
    /// The usual abbreviation in a datasheet.
    pub const fn abbreviation(self) -> &'static str {
        match self {
            Access::ReadOnly => "RO",
            Access::Events => "W1C",
            Access::InterruptMask | Access::Command => "RW",
            Access::Counter => "WC",
        }
    }
}

impl Register {
    pub(crate) const fn new(
        name: &'static str,
        offset: u32,
        access: Access,
        doc: &'static str,
        fields: &'static [Field],
    ) -> Register {
        Register { name, offset, access, doc, fields }
    }

    /// STATUS, with a family's own fields.
    pub(crate) const fn status(fields: &'static [Field]) -> Register {
        Register::new("status", 0x08, Access::ReadOnly, "The present state.", fields)
    }

    /// EVENTS, with a family's own fields.
    pub(crate) const fn events(fields: &'static [Field]) -> Register {
        Register::new(
            "events",
            0x0c,
            Access::Events,
            "What has happened; write 1 to clear.",
            fields,
        )
    }

    /// IRQ_ENABLE, with a family's own fields.
    pub(crate) const fn irq_enable(fields: &'static [Field]) -> Register {
        Register::new(
            "irq_enable",
            0x10,
            Access::InterruptMask,
            "irq is high while one of these bits is also set in EVENTS.",
            fields,
        )
    }
}

/// Tells which config the core was made from.
pub const ID: Register =
    Register::new("id", 0x00, Access::ReadOnly, "A hash of the config that made this core.", &[]);

/// The field of PHASE that every family has.
pub const PHASE_CODE: Field = Field::new("code", 0, 8, "The phase.");

/// Status bit.
pub const BUSY: Field = Field::flag("busy", 0, "A phase request or other work is under way.");

/// Status bit.
pub const PENDING: Field = Field::flag("pending", 1, "A phase request has not started yet.");

/// Status bit.
pub const IN_PACKET: Field = Field::flag("in_packet", 2, "An input packet awaits its TLAST.");

/// Event bit.
pub const SHORT_PACKET: Field = Field::flag("short_packet", 1, "TLAST came early.");

/// Event bit.
pub const UNEXPECTED_PACKET: Field =
    Field::flag("unexpected_packet", 4, "A packet came while idle.");

/// Counts good packets.
pub const GOOD_PACKETS: Register =
    Register::new("good_packets", 0x14, Access::Counter, "Packets taken; a write clears it.", &[]);

/// Picks a table of learned state.
pub const STATE_TABLE: Register = Register::new(
    "state_table",
    0x40,
    Access::Command,
    "The table that STATE_DATA reaches. A write goes to its first row; an unknown table is refused.",
    &[],
);

/// Picks a row of that table.
pub const STATE_ROW: Register = Register::new(
    "state_row",
    0x44,
    Access::Command,
    "The row that STATE_DATA reaches. A write goes to its first word; a row beyond every \
     table is refused.",
    &[],
);

/// Reads and writes the learned state.
pub const STATE_DATA: Register = Register::new(
    "state_data",
    0x48,
    Access::Command,
    "The next word of the table; a row is stored when its last word is written. Refused unless \
     the core is idle and not busy, past the rows in use, and, in a table of one number a \
     row, for a number out of range.",
    &[],
);
