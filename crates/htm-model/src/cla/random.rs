//! The xorshift32 generator.

/// A generator's state, which is never 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Random(pub u32);

impl Random {
    pub fn draw(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// The low and the high half, as a table holds them.
    pub fn halves(self) -> [i32; 2] {
        [self.0 & 0xffff, self.0 >> 16].map(|half| half as i32)
    }

    pub fn from_halves([low, high]: [i32; 2]) -> Self {
        Self((high as u32) << 16 | low as u32)
    }
}
