//! Signal types.

use std::fmt;

/// `lanes` numbers of `width` bits each. Packed into a vector, lane 0 is least significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    /// At least 1.
    pub lanes: usize,
    /// From 1 to [`Ty::MAX_WIDTH`].
    pub width: u32,
    /// Whether the lanes are two's complement.
    pub signed: bool,
}

impl Ty {
    /// The widest lane.
    pub const MAX_WIDTH: u32 = 64;
    /// One bit.
    pub const BIT: Ty = Ty::unsigned(1);

    /// One unsigned lane.
    pub const fn unsigned(width: u32) -> Ty {
        Ty { lanes: 1, width, signed: false }
    }

    /// One signed lane.
    pub const fn signed(width: u32) -> Ty {
        Ty { lanes: 1, width, signed: true }
    }

    /// One lane that holds `0..count`.
    pub const fn index(count: usize) -> Ty {
        Ty::unsigned(index_bits(count))
    }

    /// One lane that holds `0..=largest`.
    pub const fn up_to(largest: usize) -> Ty {
        Ty::unsigned(bits_for(largest as u64))
    }

    /// The same lane, `lanes` times.
    pub const fn lanes(self, lanes: usize) -> Ty {
        Ty { lanes, ..self }
    }

    /// The same lanes at another width.
    pub const fn with_width(self, width: u32) -> Ty {
        Ty { width, ..self }
    }

    /// Bits in all lanes together.
    pub const fn bits(self) -> usize {
        self.lanes * self.width as usize
    }

    /// A lane of all ones.
    pub const fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(if self.width == 0 { 1 } else { self.width })
    }

    /// The smallest value of a lane.
    pub const fn min(self) -> i128 {
        if self.signed { -self.max() - 1 } else { 0 }
    }

    /// The largest value of a lane.
    pub const fn max(self) -> i128 {
        (self.mask() >> self.signed as u32) as i128
    }

    /// The number that a lane's bit pattern stands for.
    pub const fn value(self, bits: u64) -> i128 {
        let bits = (bits & self.mask()) as i128;
        if bits > self.max() { bits - self.mask() as i128 - 1 } else { bits }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lanes != 1 {
            write!(f, "{} x ", self.lanes)?;
        }
        write!(f, "{}{}", if self.signed { 's' } else { 'u' }, self.width)
    }
}

/// Bits that hold `0..=largest`; never 0, since Verilog has no empty range.
pub const fn bits_for(largest: u64) -> u32 {
    if largest == 0 { 1 } else { largest.ilog2() + 1 }
}

/// Bits that hold `0..count`; never 0.
pub const fn index_bits(count: usize) -> u32 {
    bits_for(count.saturating_sub(1) as u64)
}
