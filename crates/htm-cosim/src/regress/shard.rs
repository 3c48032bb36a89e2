//! One machine's share of a regression.

use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// Share `I/N`: the cases whose index equals I, modulo N.
///
/// I may be 0 to N, and N is the same share as 0. So jobs numbered from 0 and jobs numbered from 1
/// both run every case once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every case.
    pub const ALL: Shard = Shard { index: 0, count: 1 };

    /// This share of the cases `0..count`.
    pub fn cases(self, count: usize) -> impl Iterator<Item = usize> {
        (self.index..count).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Shard> {
        let number = |digits: &str| digits.trim().parse::<usize>().ok();
        text.split_once('/')
            .and_then(|(index, count)| number(index).zip(number(count)))
            .filter(|&(index, count)| count > 0 && index <= count)
            .map(|(index, count)| Shard { index: index % count, count })
            .with_context(|| {
                format!(
                    "{text:?} is no shard; use I/N with I from 0 to N-1 or from 1 to N, as in 2/8"
                )
            })
    }
}
