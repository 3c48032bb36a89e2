//! What the random hosts of every family share.

mod host;
mod register_abuse;

use std::ops::RangeInclusive;

use rand::Rng;
use rand::distr::uniform::SampleUniform;

pub(crate) use host::{Conduct, Host, exercise};

pub(crate) trait Draw: Rng {
    /// A number in `range`, and often one of its ends.
    fn edgy<T: SampleUniform + PartialOrd + Copy>(&mut self, range: RangeInclusive<T>) -> T {
        match self.random_range(0..8) {
            0 => *range.start(),
            1 => *range.end(),
            _ => self.random_range(range),
        }
    }

    /// A number in `usual`, but now and then up to `most`.
    fn mostly<T: SampleUniform + PartialOrd + Copy>(
        &mut self,
        usual: RangeInclusive<T>,
        most: T,
    ) -> T {
        if self.one_in(12) { self.edgy(*usual.start()..=most) } else { self.edgy(usual) }
    }

    /// Any numbers in `legal`, or mostly one of them, as ties and overflows need.
    fn numbers(&mut self, legal: RangeInclusive<i32>, count: usize) -> Vec<i32> {
        let common = self.pick(&[*legal.start(), 0, *legal.end()]);
        let odds = self.pick(&[1, 1, 4, 64]);
        let value = |_| if self.one_in(odds) { self.edgy(legal.clone()) } else { common };
        (0..count).map(value).collect()
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random_ratio(1, odds)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random_range(0..choices.len())].clone()
    }
}

impl<R: Rng> Draw for R {}
