//! The bookkeeping of a single or double buffer.
//!
//! A producer reserves a slot, fills it and commits it; a consumer reads it and frees it. Since a
//! slot is reserved before the work starts, the pipeline that fills it never has to stall.

use netlist::{MemoryRole, MemoryShape, Signal, Ty, WritePort};

/// One slot, or two used in turn. Each event shows in the cycle after it.
#[derive(Clone, Copy)]
pub struct Slots<'m> {
    count: usize,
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
    /// Follows the three events, for a `count` of 1 or 2.
    pub fn new(count: usize, reserve: Signal<'m>, commit: Signal<'m>, free: Signal<'m>) -> Self {
        let m = reserve.builder();
        // The top bit tells full from empty.
        let pointer = |name: &str, step: Signal<'m>| {
            let pointer = m.register_reset(name, Ty::up_to(count), 0);
            m.when(step, || pointer.set(pointer + 1));
            pointer
        };
        let reserved = pointer("slots_reserved", reserve);
        let committed = pointer("slots_committed", commit);
        let freed = pointer("slots_freed", free);
        let slot = |pointer: Signal<'m>| if count == 1 { m.bit(false) } else { pointer.bit(0) };
        Slots {
            count,
            has_room: (reserved ^ freed).is_not(count).named("has_room"),
            has_data: committed.is_not(freed).named("has_data"),
            busy: reserved.is_not(freed),
            reserving: slot(reserved),
            filling: slot(committed),
            reading: slot(freed),
        }
    }

    /// A single-port RAM for each slot, made by `ram` from its name and its own write and read
    /// pulses. Writes go to the slot `writing`. Gives the output of the slot to read.
    pub fn rams(
        self,
        name: &str,
        writing: Signal<'m>,
        write: Signal<'m>,
        read: Signal<'m>,
        ram: impl Fn(&str, Signal<'m>, Signal<'m>) -> Signal<'m>,
    ) -> Signal<'m> {
        if self.count == 1 {
            return ram(name, write, read);
        }
        let even = ram(&format!("even_{name}"), write & !writing, read & !self.reading);
        let odd = ram(&format!("odd_{name}"), write & writing, read & self.reading);
        self.reading.mux(odd, even)
    }

    /// Storage with a word for each slot, and a bank for each bit of `port.enable`. Gives the word
    /// of the slot to read.
    pub fn store(self, name: &str, doc: &str, port: WritePort<'m>) -> Signal<'m> {
        self.store_rows(name, doc, port.data.ty(), port)
    }

    /// Like [`Slots::store`], with banks of type `row`, so that the data may be a whole word.
    pub fn store_rows(self, name: &str, doc: &str, row: Ty, port: WritePort<'m>) -> Signal<'m> {
        let (role, banks) = (MemoryRole::Buffer, port.enable.lanes());
        let shape = MemoryShape { name, doc, role, depth: self.count, banks, row };
        self.reading.builder().register_file(shape, port, self.reading)
    }
}
