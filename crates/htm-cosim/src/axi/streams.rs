//! Packets on the two streams.

use anyhow::Result;

use super::Bus;
use crate::engine::Pin;

impl Bus {
    /// Bytes in an input beat.
    pub fn input_bytes(&self) -> usize {
        self.input_bytes
    }

    /// Queues `bytes` as input beats, the last filled up with zeros and with TLAST if `last`.
    pub fn queue(&mut self, bytes: &[u8], last: bool) {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let beats = bytes.len().div_ceil(self.input_bytes);
        for (number, beat) in bytes.chunks(self.input_bytes).enumerate() {
            self.input.push(beat.chunks(8).map(word), (last && number + 1 == beats).into());
        }
    }

    /// Input beats that the core has yet to take.
    pub fn queued(&self) -> usize {
        self.input.waiting
    }

    /// Runs until the core has taken every queued beat.
    pub fn drain(&mut self) -> Result<()> {
        self.wait("s_axis_tready", |bus| (bus.queued() == 0).then_some(()))
    }

    /// The cycle of the first input beat that crossed since the last call.
    pub fn take_first_beat(&mut self) -> Option<u64> {
        self.first_beat.take()
    }

    /// Refuses the next output beat for `cycles`, counted from when it is offered.
    pub fn block_output(&mut self, cycles: u64) {
        self.output.blocked = cycles;
    }

    /// Whether a whole output packet waits to be collected.
    pub fn has_packet(&self) -> bool {
        !self.packet_lengths.is_empty()
    }

    /// Whether any output, whole packet or not, is on offer or waits to be collected.
    pub fn has_output(&self) -> bool {
        !self.received.is_empty() || self.engine.get(Pin::OutValid) == 1
    }

    /// The next output packet, once it is whole.
    pub fn receive(&mut self) -> Result<Vec<u8>> {
        let length = self.wait("an output packet", |bus| bus.packet_lengths.pop_front())?;
        Ok(self.received.drain(..length).collect())
    }
}
