//! From a field to a measurement, however its digits are grouped.

use anyhow::{Result, bail};

use super::{Cell, Decimal};
use crate::read::fields::quote;

/// What people and programs write for a value that they lack.
const MISSING: [&str; 14] =
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-", "--", "?"];
/// What a spreadsheet writes for a formula that has no value.
const FAILED_FORMULAS: [&str; 6] = ["#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"];
/// Written around a number without changing it.
const ORNAMENTS: [char; 7] = ['$', '€', '£', '¥', '%', ' ', '\u{a0}'];
/// Never a decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

pub(super) fn is_missing(field: &[u8]) -> bool {
    MISSING.iter().chain(&FAILED_FORMULAS).any(|word| word.as_bytes().eq_ignore_ascii_case(field))
}

pub(super) fn is_number(field: &[u8]) -> bool {
    readings(field) != [None, None]
}

/// The value with a decimal point, and with a decimal comma.
fn readings(field: &[u8]) -> [Option<f64>; 2] {
    if let Ok(value) = fast_float2::parse::<f64, _>(field) {
        match memchr::memchr(b'.', field) {
            None => return [Some(value); 2],
            Some(point) if field.len() - point != 4 => return [Some(value), None],
            Some(_) => {}
        }
    }
    let Ok(text) = str::from_utf8(field) else { return [None; 2] };
    let text = text.trim_matches(ORNAMENTS);
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (sign, digits) = match in_brackets.or(text.strip_prefix(['-', '\u{2212}'])) {
        Some(digits) => (-1.0, digits),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let digits = digits.trim_matches(ORNAMENTS);
    [('.', ','), (',', '.')].map(|(mark, group)| Some(sign * unsigned(digits, mark, group)?))
}

fn unsigned(text: &str, decimal_mark: char, group_mark: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(decimal_mark).unwrap_or((text, ""));
    let groups: Vec<_> = whole.split(|c| c == group_mark || GROUP_MARKS.contains(&c)).collect();
    let is_well_grouped = match groups[..] {
        [first, .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                // India groups the higher digits in twos.
                && groups[1..].iter().all(|group| (2..=3).contains(&group.len()))
                && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        }
        _ => !whole.starts_with(['-', '+']),
    };
    let point = if fraction.is_empty() { "" } else { "." };
    [&groups.concat(), point, fraction].concat().parse().ok().filter(|_| is_well_grouped)
}

/// Reads the numbers of one file, and learns its decimal mark from them.
pub(super) struct Numbers {
    stated: Option<Decimal>,
    remembered: Option<Decimal>,
    /// Files with semicolons come from where `1.234` is often over a thousand.
    points_may_group: bool,
    seen_point: bool,
    seen_comma: bool,
    /// Takes a number in doubt as having a decimal point, to see what later ones show.
    pub is_lenient: bool,
    pub has_doubted: bool,
}

impl Numbers {
    pub fn new(stated: Option<Decimal>, remembered: Option<Decimal>, semicolons: bool) -> Self {
        Self {
            stated,
            remembered,
            points_may_group: semicolons,
            seen_point: false,
            seen_comma: false,
            is_lenient: false,
            has_doubted: false,
        }
    }

    pub fn mark(&self) -> Option<Decimal> {
        self.stated.or(match (self.seen_point, self.seen_comma) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            (false, false) => self.remembered,
            (true, true) => None,
        })
    }

    pub fn read(&mut self, field: &[u8]) -> Result<Cell> {
        let value = match readings(field) {
            [None, None] if is_missing(field) => return Ok(Cell::Missing),
            [None, None] => bail!(
                "{} is not a number; correct it, or leave it empty if it is missing",
                quote(field)
            ),
            [Some(value), None] => {
                self.seen_point = true;
                value
            }
            [None, Some(value)] => {
                self.seen_comma = true;
                value
            }
            [Some(point), Some(comma)] if point == comma || point.is_nan() => point,
            [Some(point), Some(comma)] => self.choose(field, point, comma)?,
        };
        Ok(if value.is_finite() { Cell::Number(value) } else { Cell::Missing })
    }

    fn choose(&mut self, field: &[u8], point: f64, comma: f64) -> Result<f64> {
        self.has_doubted = true;
        match self.mark() {
            _ if self.is_lenient => Ok(point),
            Some(Decimal::Point) => Ok(point),
            Some(Decimal::Comma) => Ok(comma),
            None if !field.contains(&b',') && !self.points_may_group => Ok(point),
            None => bail!(
                "{} may be {point} or {comma}; pass --decimal point or --decimal comma",
                quote(field)
            ),
        }
    }
}
