//! From times, names and digits to what a core takes.

use anyhow::{Context, Result, ensure};
use htm_config::cla::{Field, FieldKind};
use htm_data::series::Time;

use crate::Note;

const LONGEST_NAME: usize = 200;

pub fn time_word(field: &Field, time: Time) -> u16 {
    let (second, day) = (time.second_of_week(), Time::DAY);
    let (phase, period) = match field.kind {
        FieldKind::TimeOfDay => (second % day, day),
        FieldKind::Weekday => (second / day, 7),
        _ => (second, 7 * day),
    };
    // Rounded up, so that the start of a bucket is in that bucket.
    ((phase as u64) << 16).div_ceil(period as u64).min(65_535) as u16
}

/// Names are numbered as they first appear, while there is room.
pub fn index(
    names: &mut Vec<String>,
    name: &str,
    room: usize,
    notes: &mut Vec<Note>,
) -> Result<Option<u16>> {
    ensure!(name.len() <= LONGEST_NAME, "a category or label is at most {LONGEST_NAME} bytes");
    let at = names.iter().position(|own| own == name).unwrap_or(names.len());
    if at >= room {
        notes.push(Note::Unknown);
    } else if at == names.len() {
        names.push(name.to_owned());
    }
    Ok((at < room).then_some(at as u16))
}

pub fn bits(text: &str, count: usize) -> Result<Vec<bool>> {
    let digits = text.chars().filter(|&c| !" ,[]".contains(c)).map(|c| c.to_digit(2));
    let bits = digits.map(|digit| Some(digit? == 1)).collect::<Option<Vec<_>>>();
    let bits = bits.filter(|bits| bits.len() == count);
    bits.with_context(|| format!("a field of bits needs {count} digits in one column, each 0 or 1"))
}
