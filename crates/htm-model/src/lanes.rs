//! The SIMD kernel under both nodes: 64 sums of bytes, side by side.
//!
//! Whatever runs under `dispatch!` is `#[inline(always)]`, closures included. That is how it
//! comes to be compiled once for each instruction set.

use fearless_simd::{Simd, prelude::*, u8x64, u16x32, u32x16};

/// Sums made at once.
pub(crate) const LANES: usize = 64;

/// One byte in each lane, aligned so that a load never straddles cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Row(pub [u8; LANES]);

impl Row {
    pub const ZERO: Self = Self([0; LANES]);
}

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

    /// For each lane, the sum over `i` of `term(rows[i], operands[i])`.
    #[inline(always)]
    pub fn sum<S: Simd, T>(
        self,
        simd: S,
        rows: &[Row],
        operands: &[T],
        term: impl Fn(u8x64<S>, &T) -> u8x64<S>,
    ) -> [u32; LANES] {
        let mut totals = [u32x16::splat(simd, 0); 4];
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
            let ((a, b), (c, d)) = (words[0].widen(), words[1].widen());
            totals = [totals[0] + a, totals[1] + b, totals[2] + c, totals[3] + d];
        }
        let mut sums = [0; LANES];
        for (total, quarter) in totals.iter().zip(sums.as_chunks_mut().0) {
            total.store_array(quarter);
        }
        sums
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
                let sums = dispatch!(level, simd => adder.sum(simd, &rows, &rows, |row, _| row));
                assert_eq!(sums, rows[0].0.map(|term| 70_000 * u32::from(term)));
            }
        }
    }
}
