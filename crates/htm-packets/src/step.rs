//! The packet that a step takes.

use anyhow::Result;
use bitvec::prelude::*;
use htm_blocks::cla::packets::{LABELLED, LEARN, RESET, STEP_HEADER, StepLayout};
use htm_config::ClaConfig;

use crate::{Bits, Input, Value, bits_of, word};

fn filled(config: &ClaConfig, layout: &StepLayout, bit: bool) -> Bits {
    Bits::repeat(bit, 8 * layout.beats * config.bus.input_bytes_per_beat)
}

/// The whole beats of a step, or an error if `input` does not fit the config's fields.
pub fn step_packet(config: &ClaConfig, input: &Input) -> Result<Vec<u8>> {
    input.check(config)?;
    let layout = StepLayout::new(config);
    let mut packet = filled(config, &layout, false);
    let flags = [(LEARN, input.learn), (RESET, input.reset), (LABELLED, input.label.is_some())];
    flags.into_iter().for_each(|(flag, is_set)| packet.set(flag.low as usize, is_set));
    packet[word(layout.label)].store_le(input.label.unwrap_or(0));
    for (field, (value, words)) in input.values.iter().zip(&layout.fields).enumerate() {
        match value {
            Value::Missing => packet.set(bits_of(&layout.missing).start + field, true),
            Value::Word(value) => packet[bits_of(words)].store_le(*value),
            Value::Bits(bits) => {
                bits_of(words).zip(bits).for_each(|(at, &bit)| packet.set(at, bit))
            }
        }
    }
    Ok(packet.into_vec())
}

/// A mask of the bits in that packet that mean nothing to the core.
pub fn ignored_bits(config: &ClaConfig, input: &Input) -> Vec<u8> {
    let layout = StepLayout::new(config);
    let mut mask = filled(config, &layout, true);
    STEP_HEADER.iter().for_each(|flag| mask.set(flag.low as usize, false));
    mask[word(layout.label)].fill(input.label.is_none());
    mask[bits_of(&layout.missing)][..input.values.len()].fill(false);
    for (value, words) in input.values.iter().zip(&layout.fields) {
        let used = match value {
            Value::Missing => 0,
            Value::Word(_) => 16,
            Value::Bits(bits) => bits.len(),
        };
        mask[bits_of(words)][..used].fill(false);
    }
    mask.into_vec()
}
