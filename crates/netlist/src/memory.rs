//! Declares memories.

use crate::{Builder, Memory, MemoryRead, MemoryRole, Op, Signal, Ty};

/// What a memory holds. See [`Memory`].
#[derive(Clone, Copy, Debug)]
pub struct MemoryShape<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it holds.
    pub doc: &'a str,
    /// Why it exists.
    pub role: MemoryRole,
    /// Words.
    pub depth: usize,
    /// Separately written parts of a word.
    pub banks: usize,
    /// One bank's part of a word.
    pub row: Ty,
}

/// The writing side of a memory.
#[derive(Clone, Copy)]
pub struct WritePort<'m> {
    /// One bit for each bank.
    pub enable: Signal<'m>,
    /// The word; a single-port RAM also reads here.
    pub address: Signal<'m>,
    /// A whole word, or one row for whichever banks are enabled.
    pub data: Signal<'m>,
}

impl Builder {
    /// A single-port RAM. Gives the word last read; see [`MemoryRead::Registered`].
    #[track_caller]
    pub fn ram<'m>(&'m self, shape: MemoryShape, port: WritePort, read: Signal) -> Signal<'m> {
        self.require_type(read, Ty::BIT);
        self.memory(shape, port, MemoryRead::Registered { enable: read.id() })
    }

    /// A register file. Gives the word at `read_address`, without a clock.
    #[track_caller]
    pub fn register_file<'m>(
        &'m self,
        shape: MemoryShape,
        port: WritePort,
        read_address: Signal,
    ) -> Signal<'m> {
        self.require_type(read_address, Ty::index(shape.depth));
        self.memory(shape, port, MemoryRead::Combinational { address: read_address.id() })
    }

    #[track_caller]
    fn memory(&self, shape: MemoryShape, port: WritePort, read: MemoryRead) -> Signal<'_> {
        let MemoryShape { name, doc, role, depth, banks, row } = shape;
        let word = row.lanes(row.lanes * banks);
        self.require(depth > 0, || format!("memory `{name}` has no words"));
        self.require_type(port.enable, Ty::BIT.lanes(banks));
        self.require_type(port.address, Ty::index(depth));
        self.require_type(port.data, if port.data.ty() == row { row } else { word });
        let index = self.draft.borrow().module.memories.len();
        let read_data = self.node(word, Op::MemoryRead(index)).named(&format!("{name}_word"));
        let mut draft = self.draft.borrow_mut();
        let name = draft.unique_name(name, "");
        draft.module.memories.push(Memory {
            name,
            doc: doc.to_owned(),
            role,
            depth,
            banks,
            row,
            address: port.address.id(),
            write_enable: port.enable.id(),
            write_data: port.data.id(),
            read,
            read_data: read_data.id(),
        });
        read_data
    }
}
