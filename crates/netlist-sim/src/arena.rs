//! The block of memory that holds all of a simulation's state.

use bytemuck::{Pod, Zeroable};
use netlist::Ty;

/// Where the lanes of a cell lie.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub offset: usize,
    /// Bytes a lane.
    pub container: usize,
    pub ty: Ty,
}

impl Slot {
    fn bytes(self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.container * self.ty.lanes
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Line([u64; 4]);

#[derive(Clone, Default)]
pub(crate) struct Arena {
    lines: Vec<Line>,
}

impl Arena {
    pub const ALIGNMENT: usize = align_of::<Line>();

    pub fn size(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    pub fn grow(&mut self, size: usize) {
        self.lines.resize(size.max(self.size()).div_ceil(size_of::<Line>()), Line::zeroed());
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    #[inline]
    pub fn word(&self, offset: usize) -> u64 {
        bytemuck::cast_slice(&self.lines)[offset / 8]
    }

    #[inline]
    pub fn set_word(&mut self, offset: usize, word: u64) {
        bytemuck::cast_slice_mut(&mut self.lines)[offset / 8] = word;
    }

    #[inline]
    pub fn raise(&mut self, flags: &[usize]) {
        flags.iter().for_each(|&flag| self.set_word(flag, 1));
    }

    /// The bit pattern of each lane.
    pub fn read(&self, slot: Slot) -> impl Iterator<Item = u64> {
        let lanes = bytemuck::cast_slice::<_, u8>(&self.lines)[slot.bytes()].chunks(slot.container);
        lanes.map(move |lane| {
            lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) & slot.ty.mask()
        })
    }

    /// Sets lanes from bit patterns, which are cut to the width.
    pub fn write(&mut self, slot: Slot, lanes: impl Iterator<Item = u64>) {
        for (lane, bits) in self.bytes_mut()[slot.bytes()].chunks_mut(slot.container).zip(lanes) {
            lane.copy_from_slice(&slot.ty.value(bits).to_le_bytes()[..slot.container]);
        }
    }

    pub fn copy(&mut self, from: Slot, to: Slot) {
        self.bytes_mut().copy_within(from.bytes(), to.offset);
    }
}
