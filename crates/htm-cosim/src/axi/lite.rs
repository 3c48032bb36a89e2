//! Words on the AXI4-Lite port. Reads keep their order and so do writes, but the two race each other.

use anyhow::Result;

use super::{ALL_STROBES, Bus};

impl Bus {
    /// Starts a write, without waiting for earlier ones.
    pub fn start_write(&mut self, address: u32, value: u32, strobes: u8) {
        self.write_address.push([address.into()], 0);
        self.write_data.push([value.into()], strobes.into());
    }

    /// Waits for the oldest write: true for OKAY, false for SLVERR.
    pub fn finish_write(&mut self) -> Result<bool> {
        self.wait("a write response", |bus| bus.writes.pop_front())
    }

    /// Starts a read, without waiting for earlier ones.
    pub fn start_read(&mut self, address: u32) {
        self.read_address.push([address.into()], 0);
    }

    /// Waits for the oldest read: its value, or `None` for SLVERR.
    pub fn finish_read(&mut self) -> Result<Option<u32>> {
        self.wait("read data", |bus| bus.reads.pop_front())
    }

    /// Writes a whole word: true for OKAY, false for SLVERR.
    pub fn try_write(&mut self, address: u32, value: u32) -> Result<bool> {
        self.start_write(address, value, ALL_STROBES);
        self.finish_write()
    }

    /// Reads a word: its value, or `None` for SLVERR.
    pub fn try_read(&mut self, address: u32) -> Result<Option<u32>> {
        self.start_read(address);
        self.finish_read()
    }
}
