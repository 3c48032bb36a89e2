//! The bookkeeping of a double buffer.
//!
//! A producer reserves a slot, fills it and commits it; a consumer reads it and frees it. Since a
//! slot is reserved before the work starts, the pipeline that fills it never has to stall.

use netlist::{Builder, MemoryRole, MemoryShape, Signal, Ty, WritePort};

/// Two slots, used in turn. Each event shows in the cycle after it.
#[derive(Clone, Copy)]
pub struct Slots<'m> {
    /// A slot can be reserved.
    pub has_room: Signal<'m>,
    /// A committed slot waits, or is being read.
    pub has_data: Signal<'m>,
    /// Some slot is reserved.
    pub busy: Signal<'m>,
    /// The slot that the next reservation gets.
    pub reserving: Signal<'m>,
    /// The slot that the next commit is for.
    pub filling: Signal<'m>,
    /// The slot to read.
    pub reading: Signal<'m>,
}

impl<'m> Slots<'m> {
    /// Follows the three events.
    pub fn new(reserve: Signal<'m>, commit: Signal<'m>, free: Signal<'m>) -> Slots<'m> {
        let m = reserve.builder();
        // The upper bit tells full from empty.
        let pointer = |name: &str, step: Signal<'m>| {
            let pointer = m.register_reset(name, Ty::unsigned(2), 0);
            m.when(step, || pointer.set(pointer + 1));
            pointer
        };
        let reserved = pointer("slots_reserved", reserve);
        let committed = pointer("slots_committed", commit);
        let freed = pointer("slots_freed", free);
        Slots {
            has_room: (reserved ^ freed).is_not(2).named("has_room"),
            has_data: committed.is_not(freed).named("has_data"),
            busy: reserved.is_not(freed),
            reserving: reserved.bit(0),
            filling: committed.bit(0),
            reading: freed.bit(0),
        }
    }

    /// Storage with a word for each slot, and a bank for each bit of `port.enable`. Gives the word
    /// of the slot to read.
    pub fn store(self, m: &'m Builder, name: &str, doc: &str, port: WritePort<'m>) -> Signal<'m> {
        let (role, banks, row) = (MemoryRole::Buffer, port.enable.lanes(), port.data.ty());
        m.register_file(MemoryShape { name, doc, role, depth: 2, banks, row }, port, self.reading)
    }
}
