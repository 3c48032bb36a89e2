//! The range of a field, and its scale to 16 bits.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use serde::{Deserialize, Serialize};

const WORDS: f64 = 65_536.0;

/// From a lower number to a higher. It is saved as its text, `LO..HI`, which keeps every bit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span {
    low: f64,
    high: f64,
}

impl Span {
    /// Fails unless both ends are finite and in order.
    pub fn new(low: f64, high: f64) -> Result<Span> {
        let span = Span { low, high };
        let is_sound = low.is_finite() && high.is_finite() && span.half_width() > 0.0;
        ensure!(is_sound, "{span} is not a range; give the lower end first, and then a higher one");
        Ok(span)
    }

    /// The range of data. A constant gets room on both sides, so that a change will show.
    pub fn around(low: f64, high: f64) -> Span {
        let room = low.abs().max(1.0);
        let wide = Span { low: (low - room).max(f64::MIN), high: (high + room).min(f64::MAX) };
        Span::new(low, high).unwrap_or(wide)
    }

    /// The lower end and the higher.
    pub fn ends(self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// The whole width may overflow.
    fn half_width(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// 0 at the lower end and 1 at the higher.
    pub fn share(self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / self.half_width()
    }

    /// The ends give 0 and 65535, and so does what lies past them.
    pub fn word(self, value: f64) -> u16 {
        (self.share(value) * (WORDS - 1.0)).round() as u16
    }

    /// The word of a value that wraps round, with this span as its period.
    pub fn cyclic_word(self, value: f64) -> u16 {
        (self.share(value).rem_euclid(1.0) * WORDS).ceil() as u32 as u16
    }

    /// The value that a word stands for.
    pub fn value(self, word: u16) -> f64 {
        let share = f64::from(word) / (WORDS - 1.0);
        (self.low * (1.0 - share) + self.high * share).clamp(self.low, self.high)
    }

    /// The same, with only the decimal places that tell neighbouring words apart.
    pub fn rounded(self, word: u16) -> f64 {
        let places =
            (-(self.half_width() / (WORDS / 2.0)).log10()).ceil().clamp(0.0, 330.0) as usize;
        let value = self.value(word);
        format!("{value:.places$}").parse().unwrap_or(value) + 0.0
    }
}

/// A number in full, with an exponent only if it is extreme.
pub fn show(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-6..1e16).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

/// A number to four digits.
pub fn brief(value: f64) -> String {
    show(format!("{value:.3e}").parse().unwrap_or(value))
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}..{}", show(self.low), show(self.high))
    }
}

impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Span> {
        let ends = text.split_once("..");
        let ends =
            ends.and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()));
        let (low, high) = ends.with_context(|| format!("{text:?} is not a range, as in -5..40"))?;
        Span::new(low, high)
    }
}

impl TryFrom<String> for Span {
    type Error = Error;

    fn try_from(text: String) -> Result<Span> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> String {
        span.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_keeps_its_ends_and_its_text() {
        let ranges = [(0.0, 100.0), (f64::MIN, f64::MAX), (1e-300, 3e-300), (0.1 + 0.2, 1e15)];
        for (low, high) in ranges {
            let span = Span::new(low, high).unwrap();
            assert_eq!([f64::MIN, low, high, f64::MAX].map(|v| span.word(v)), [0, 0, 65535, 65535]);
            assert_eq!((span.value(0), span.value(65535)), (low, high));
            assert_eq!(span.word(span.value(12_345)), 12_345);
            assert_eq!(span.to_string().parse::<Span>().unwrap(), span);
        }
        assert_eq!(Span::around(7.0, 7.0).word(7.0), 32768);
    }

    #[test]
    fn the_start_of_a_bucket_is_in_that_bucket() {
        let week = Span::new(0.0, 7.0).unwrap();
        for day in -7..15i32 {
            assert_eq!((i32::from(week.cyclic_word(day.into())) * 7) >> 16, day.rem_euclid(7));
        }
    }
}
