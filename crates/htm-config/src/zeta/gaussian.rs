//! The table of a Gaussian activation, in integers so that it is the same on every platform.

use crate::Belief;

/// The width of a Gaussian activation.
pub const GAUSSIAN_BITS: u32 = 16;

const ENTRIES: usize = 256;
const POINT: u32 = 48;
/// exp(-x) is taken as (1 - x / 2^n) squared n times.
const SQUARINGS: u32 = 24;

impl Belief {
    /// Entry i is 65535 exp(-(i << shift) / sigma^2), to within 2. There are at most 256 entries,
    /// and none is 0. An activation past the table's end is 0.
    pub fn gaussian(&self) -> Vec<u16> {
        let one = 1u128 << POINT;
        let x = (100 << (self.shift + POINT - SQUARINGS)) / u128::from(self.sigma_tenths).pow(2);
        let ratio = (0..SQUARINGS).fold(one.saturating_sub(x), |root, _| (root * root) >> POINT);
        let first = u128::from(u16::MAX) << POINT;
        let exact = std::iter::successors(Some(first), |value| Some((value * ratio) >> POINT));
        let rounded = exact.map(|value| ((value + one / 2) >> POINT) as u16);
        rounded.take(ENTRIES).take_while(|&activation| activation > 0).collect()
    }
}
