//! The SIMD kernel under both nodes: 64 sums of bytes, side by side.
//!
//! Whatever runs under `dispatch!` is `#[inline(always)]`, closures included. That is how it
//! comes to be compiled once for each instruction set.

use fearless_simd::{Simd, prelude::*, u8x64, u16x32};

/// Sums made at once.
pub(crate) const LANES: usize = 64;

/// One byte in each lane, aligned so that a load never straddles cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Row(pub [u8; LANES]);

impl Row {
    pub const ZERO: Self = Self([0; LANES]);
}

/// The type of a sum: 16 bits where that is known to be enough, because it is faster.
/// Its arithmetic wraps, since overflow checks would keep loops from being vectorised.
pub(crate) trait Width: Copy + Ord + From<u16> + Into<u32> {
    const MAX: Self;

    fn wrap(value: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! impl_width {
    ($($width:ty),*) => {$(
        impl Width for $width {
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn wrap(value: u32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )*};
}

impl_width!(u16, u32);

/// Adds terms of a known largest value, in the narrowest lanes that cannot overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteAdder {
    terms_per_byte: usize,
}

impl ByteAdder {
    const BYTES_PER_WORD: usize = (u16::MAX / u8::MAX as u16) as usize;

    pub fn new(largest_term: u8) -> Self {
        Self { terms_per_byte: usize::from(u8::MAX / largest_term) }
    }

    /// For each lane, the sum over `i` of `term(rows[i], operands[i])`, modulo the width of `W`.
    #[inline(always)]
    pub fn sum<S: Simd, T, W: Width>(
        self,
        simd: S,
        rows: &[Row],
        operands: &[T],
        term: impl Fn(u8x64<S>, &T) -> u8x64<S>,
    ) -> [W; LANES] {
        let mut totals = [W::wrap(0); LANES];
        let mut next = 0;
        while next < rows.len() {
            let mut words = [u16x32::splat(simd, 0); 2];
            let words_end = rows.len().min(next + self.terms_per_byte * Self::BYTES_PER_WORD);
            while next < words_end {
                let end = words_end.min(next + self.terms_per_byte);
                let mut bytes = u8x64::splat(simd, 0);
                for (row, operand) in rows[next..end].iter().zip(&operands[next..end]) {
                    bytes += term(u8x64::load_array_ref(simd, &row.0), operand);
                }
                let (low, high) = bytes.widen();
                words = [words[0] + low, words[1] + high];
                next = end;
            }
            for (words, totals) in words.iter().zip(totals.chunks_exact_mut(LANES / 2)) {
                for (&word, total) in words.as_array().iter().zip(totals) {
                    *total = total.plus(word.into());
                }
            }
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_largest_terms_overflow_no_lane_on_any_instruction_set() {
        for level in [Level::baseline(), Level::new()] {
            for largest in [1, 14, 15, 127, 128, 255] {
                let rows = vec![Row(std::array::from_fn(|lane| largest >> (lane % 3))); 70_000];
                let adder = ByteAdder::new(largest);
                let sums: [u32; LANES] =
                    dispatch!(level, simd => adder.sum(simd, &rows, &rows, |row, _| row));
                assert_eq!(sums, rows[0].0.map(|term| 70_000 * u32::from(term)));
            }
        }
    }
}
