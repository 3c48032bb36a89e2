//! Sums of absolute differences, between one pattern and 64 others at a time.
//!
//! Learning compares a window with 64 columns, and inference a column with 64 windows. Both use
//! `|a - b| = 2 max(a, b) - a - b`: each pattern's own sum is known, so a byte costs one maximum
//! and one addition.

use std::ops::RangeInclusive;

use fearless_simd::{Simd, prelude::*, u8x64};

use crate::lanes::{ByteAdder, LANES, Row};

/// A way to write elements as unsigned bytes that keeps their distances.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    elements: usize,
    lowest: i16,
    /// A range wider than a byte is written as the positive parts, then the negative parts.
    split: bool,
    adder: ByteAdder,
}

/// One pattern as bytes.
#[derive(Clone, Debug, Default)]
pub(super) struct Pattern {
    bytes: Vec<u8>,
    sum: u32,
}

/// 64 patterns, one in each lane.
#[derive(Clone, Debug)]
pub(super) struct PatternBlock {
    rows: Vec<Row>,
    sums: [u32; LANES],
    adder: ByteAdder,
}

impl Coding {
    pub fn new(elements: usize, range: RangeInclusive<i16>) -> Self {
        let span = u8::try_from(range.end() - range.start());
        let adder = ByteAdder::new(span.unwrap_or(u8::MAX));
        Self { elements, lowest: *range.start(), split: span.is_err(), adder }
    }

    pub fn elements(&self) -> usize {
        self.elements
    }

    #[inline(always)]
    pub fn encode(&self, elements: &[i16], pattern: &mut Pattern) {
        assert_eq!(elements.len(), self.elements, "the window has the wrong size");
        pattern.bytes.clear();
        if self.split {
            pattern.bytes.extend(elements.iter().map(|&x| x.max(0) as u8));
            pattern.bytes.extend(elements.iter().map(|&x| x.min(0).unsigned_abs() as u8));
        } else {
            pattern.bytes.extend(elements.iter().map(|&x| x.wrapping_sub(self.lowest) as u8));
        }
        pattern.sum = pattern.bytes.iter().map(|&byte| u32::from(byte)).sum();
    }

    pub fn empty_block(&self) -> PatternBlock {
        let bytes = if self.split { 2 * self.elements } else { self.elements };
        PatternBlock { rows: vec![Row::ZERO; bytes], sums: [0; LANES], adder: self.adder }
    }
}

impl PatternBlock {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, pattern: &Pattern) {
        self.sums[lane] = pattern.sum;
        for (row, &byte) in self.rows.iter_mut().zip(&pattern.bytes) {
            row.0[lane] = byte;
        }
    }

    /// The distance from `pattern` to the pattern in each lane.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, pattern: &Pattern) -> [u32; LANES] {
        let mut lanes = self.adder.sum(
            simd,
            &self.rows,
            &pattern.bytes,
            #[inline(always)]
            |row, &byte| row.max(u8x64::splat(simd, byte)),
        );
        // Nothing wraps; overflow checks would only keep the loop from being vectorised.
        for (lane, sum) in lanes.iter_mut().zip(&self.sums) {
            *lane = (*lane << 1).wrapping_sub(*sum).wrapping_sub(pattern.sum);
        }
        lanes
    }
}
