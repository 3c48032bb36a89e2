//! Sums of absolute or squared differences, between one pattern and 64 others at a time.
//!
//! Learning compares a window with 64 columns, and inference a column with 64 windows. Absolute
//! differences use `|a - b| = 2 max(a, b) - a - b`: each pattern's own sum is known, so a byte costs one maximum
//! and one addition.

use std::ops::RangeInclusive;

use fearless_simd::{Simd, prelude::*, u8x64};

use crate::lanes::{ByteAdder, LANES, Row, Width};

/// A way to write elements as unsigned bytes that keeps their distances.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    elements: usize,
    lowest: i16,
    span: u32,
    /// A range wider than a byte takes two: the element's positive part and its negative part.
    split: bool,
    adder: ByteAdder,
}

/// One pattern as bytes.
#[derive(Clone, Debug, Default)]
pub(super) struct Pattern {
    bytes: Vec<u8>,
    sum: u32,
}

/// 64 patterns, one in each lane. `W` holds the largest distance.
#[derive(Clone, Debug)]
pub(super) struct PatternBlock<W> {
    rows: Vec<Row>,
    sums: [W; LANES],
    adder: ByteAdder,
}

impl Coding {
    pub fn new(elements: usize, range: RangeInclusive<i16>) -> Self {
        let span = u32::from(range.end().abs_diff(*range.start()));
        let byte = u8::try_from(span);
        let adder = ByteAdder::new(byte.unwrap_or(u8::MAX));
        Self { elements, lowest: *range.start(), span, split: byte.is_err(), adder }
    }

    pub fn elements(&self) -> usize {
        self.elements
    }

    pub fn max_distance(&self) -> u32 {
        self.elements as u32 * self.span
    }

    pub fn pattern(&self, elements: &[i16]) -> Pattern {
        assert_eq!(elements.len(), self.elements, "the window has the wrong size");
        let bytes = self.bytes(elements);
        Pattern { sum: bytes.iter().map(|&byte| u32::from(byte)).sum(), bytes }
    }

    pub fn empty_block<W: Width>(&self) -> PatternBlock<W> {
        let bytes = if self.split { 2 * self.elements } else { self.elements };
        PatternBlock { rows: vec![Row::ZERO; bytes], sums: [W::wrap(0); LANES], adder: self.adder }
    }

    /// A block of up to 64 patterns, whose elements come pattern after pattern.
    #[inline(always)]
    pub fn block<S: Simd, W: Width>(&self, simd: S, patterns: &[i16]) -> PatternBlock<W> {
        let mut block = self.empty_block();
        for (lane, bytes) in self.bytes(patterns).chunks_exact(block.rows.len()).enumerate() {
            block.set_bytes(lane, bytes);
        }
        block.sums = self.adder.sum(simd, &block.rows, &block.rows, |row, _| row);
        block
    }

    fn bytes(&self, elements: &[i16]) -> Vec<u8> {
        let lowest = self.lowest;
        if self.split {
            elements.iter().flat_map(|&x| [x.max(0) as u8, (-x).max(0) as u8]).collect()
        } else {
            elements.iter().map(move |&x| x.wrapping_sub(lowest) as u8).collect()
        }
    }
}

impl<W: Width> PatternBlock<W> {
    pub fn set(&mut self, lane: usize, pattern: &Pattern) {
        self.sums[lane] = W::wrap(pattern.sum);
        self.set_bytes(lane, &pattern.bytes);
    }

    /// The distance from `pattern` to the pattern in each lane.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, pattern: &Pattern) -> [W; LANES] {
        let mut lanes: [W; LANES] = self.adder.sum(
            simd,
            &self.rows,
            &pattern.bytes,
            #[inline(always)]
            |row, &byte| row.max(u8x64::splat(simd, byte)),
        );
        // Twice the sum of the maxima may wrap; the distance comes out right all the same.
        for (lane, &sum) in lanes.iter_mut().zip(&self.sums) {
            *lane = lane.plus(*lane).minus(sum).minus(W::wrap(pattern.sum));
        }
        lanes
    }

    /// The sum of squared differences from `pattern` to the pattern in each lane.
    #[inline(always)]
    pub fn squared_distances(&self, coding: Coding, pattern: &Pattern) -> [u32; LANES] {
        let mut sums = [0u32; LANES];
        let mut add = |lane: usize, difference: i32| {
            sums[lane] = sums[lane].wrapping_add(difference.wrapping_mul(difference) as u32);
        };
        if coding.split {
            for (rows, bytes) in self.rows.chunks_exact(2).zip(pattern.bytes.chunks_exact(2)) {
                let x = i32::from(bytes[0]) - i32::from(bytes[1]);
                for lane in 0..LANES {
                    add(lane, i32::from(rows[0].0[lane]) - i32::from(rows[1].0[lane]) - x);
                }
            }
        } else {
            for (row, &byte) in self.rows.iter().zip(&pattern.bytes) {
                for lane in 0..LANES {
                    add(lane, row.0[lane].abs_diff(byte).into());
                }
            }
        }
        sums
    }

    fn set_bytes(&mut self, lane: usize, bytes: &[u8]) {
        for (row, &byte) in self.rows.iter_mut().zip(bytes) {
            row.0[lane] = byte;
        }
    }
}

/// The sum of squared differences between two vectors, which the config's limits keep in 32 bits.
#[inline(always)]
pub(super) fn squared_distance(a: &[u8], b: &[u8]) -> u32 {
    let mut sum = 0i32;
    for (&a, &b) in a.iter().zip(b) {
        let difference = i32::from(i16::from(a) - i16::from(b));
        sum = sum.wrapping_add(difference.wrapping_mul(difference));
    }
    sum as u32
}
