//! Fields to input bits.

use htm_config::cla::{Encoder, Field};

use super::history::History;
use super::step::Value;

/// Each field with its index and its first input bit.
pub(super) fn placed(fields: &[Field]) -> impl Iterator<Item = (usize, &Field, usize)> {
    fields.iter().enumerate().scan(0, |next, (index, field)| {
        let first = std::mem::replace(next, *next + field.input_bits());
        Some((index, field, first))
    })
}

/// Lists the set input bits of this step.
pub(super) fn encode(fields: &[Field], values: &[Value], history: &History, set: &mut Vec<usize>) {
    set.clear();
    for (index, field, first) in placed(fields) {
        match &values[index] {
            Value::Bits(bits) => set.extend((first..).zip(bits).filter(|it| *it.1).map(|it| it.0)),
            _ => taps(index, field, history, 0, |bit| set.push(first + bit)),
        }
    }
}

/// Calls `set` with each bit, counted within the field, that its taps set `ago` steps ago.
pub(super) fn taps(
    index: usize,
    field: &Field,
    history: &History,
    ago: usize,
    mut set: impl FnMut(usize),
) {
    let tap_bits = field.tap_bits();
    for (tap, delay) in field.delays.iter().enumerate() {
        if !history.reaches(ago + delay) {
            continue;
        }
        let sample = history.sample(index, ago + delay);
        let value = usize::from(sample.value);
        let bucket = (value * field.buckets) >> 16;
        let start = match field.encoder() {
            Encoder::Scalar => bucket,
            Encoder::Cyclic if !sample.missing => bucket,
            Encoder::Category if !sample.missing && value < field.buckets => value * field.width,
            _ => continue,
        };
        for bit in start..start + field.width {
            set(tap * tap_bits + if bit < tap_bits { bit } else { bit - tap_bits });
        }
    }
}
