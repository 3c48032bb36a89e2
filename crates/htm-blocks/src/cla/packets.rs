//! The cla core's stream packets: little-endian 16-bit words, with word 0 in the low bits of TDATA.
//!
//! Each *step packet* is answered by one *result packet*. Spare bits of a step are ignored, and
//! those of a result are 0. A step packet that is short or long changes nothing; its result has
//! [`MALFORMED`] set and is otherwise 0.

use std::ops::Range;

use htm_config::cla::{ClaConfig, Encoder};

use crate::bus::register_map::Field;

/// Flag of a step.
pub const LEARN: Field = Field::flag("learn", 0, "Learn from this step.");
/// Flag of a step.
pub const RESET: Field = Field::flag("reset", 1, "A new sequence starts with this step.");
/// Flag of a step.
pub const LABELLED: Field = Field::flag("labelled", 2, "The next word is a label.");
/// The fields of a step's first word.
pub const STEP_HEADER: &[Field] = &[LEARN, RESET, LABELLED];

/// Field of a result.
pub const LEVEL: Field = Field::new("level", 0, 6, "The anomaly level.");
/// Flag of a result.
pub const OUT_OF_RANGE: Field = Field::flag("out_of_range", 6, "The range rule fired.");
/// Flag of a result.
pub const ALARM: Field = Field::flag("alarm", 7, "An anomaly, after a quiet time.");
/// Flag of a result.
pub const GATED: Field = Field::flag("gated", 8, "The gate put the prediction in field 0's place.");
/// Flag of a result.
pub const MALFORMED: Field = Field::flag("malformed", 9, "The step packet was short or long.");
/// The fields of a result's first word.
pub const RESULT_HEADER: &[Field] = &[LEVEL, OUT_OF_RANGE, ALARM, GATED, MALFORMED];

/// Field of a result.
pub const ACTIVE: Field = Field::new("active", 0, 8, "The number of active columns.");
/// Field of a result.
pub const BURSTING: Field = Field::new("bursting", 8, 8, "How many of them burst.");
/// The fields of a result's second word.
pub const COUNTS: &[Field] = &[ACTIVE, BURSTING];

/// Field of a rank.
pub const COLUMN: Field = Field::new("column", 0, 16, "The active column.");
/// Field of a rank.
pub const WINNER: Field = Field::new("winner", 16, 8, "Its winner, among its own cells.");
/// Field of a rank.
pub const STATE: Field = Field::new("state", 24, 2, "0 no column, 1 it burst, 2 it was predicted.");
/// The fields of a rank's two words, read as one 32-bit number.
pub const RANK: &[Field] = &[COLUMN, WINNER, STATE];

/// Where the parts of a step packet lie, in words. Word 0 is the header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepLayout {
    /// The label.
    pub label: usize,
    /// Bit f of these words says that field f is missing.
    pub missing: Range<usize>,
    /// Each field's value, or its raw bits from bit 0 of its first word up.
    pub fields: Vec<Range<usize>>,
    /// All its words.
    pub words: usize,
    /// The beats that they take.
    pub beats: usize,
}

/// Where the parts of a result packet lie, in words. Word 0 is the header, and a part that the
/// core lacks is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResultLayout {
    /// The word of [`COUNTS`].
    pub counts: usize,
    /// A word for each horizon.
    pub predictions: Range<usize>,
    /// One word.
    pub class: Range<usize>,
    /// Two words: a signed 32-bit number.
    pub score: Range<usize>,
    /// A bit for each input.
    pub reconstruction: Range<usize>,
    /// Two words for each rank; see [`RANK`].
    pub ranks: Range<usize>,
    /// The same for each further layer.
    pub upper: Vec<Range<usize>>,
    /// All its words.
    pub words: usize,
    /// The beats that they take.
    pub beats: usize,
}

fn take(next: &mut usize, words: usize) -> Range<usize> {
    *next += words;
    *next - words..*next
}

impl StepLayout {
    /// For a valid config.
    pub fn new(config: &ClaConfig) -> StepLayout {
        let mut words = 2;
        let missing = take(&mut words, config.fields.len().div_ceil(16));
        let fields = (config.fields.iter())
            .map(|field| match field.encoder() {
                Encoder::Raw => take(&mut words, field.buckets.div_ceil(16)),
                _ => take(&mut words, 1),
            })
            .collect();
        let beats = (2 * words).div_ceil(config.bus.input_bytes_per_beat);
        StepLayout { label: 1, missing, fields, words, beats }
    }
}

impl ResultLayout {
    /// For a valid config.
    pub fn new(config: &ClaConfig) -> ResultLayout {
        let (pooler, classifies) = (config.layers[0].pooler, config.classifier.is_some());
        let rebuilt = if pooler.reconstruct { config.input_bits() } else { 0 };
        let mut words = 2;
        ResultLayout {
            counts: 1,
            predictions: take(&mut words, config.horizons().len()),
            class: take(&mut words, usize::from(classifies)),
            score: take(&mut words, 2 * usize::from(classifies)),
            reconstruction: take(&mut words, rebuilt.div_ceil(16)),
            ranks: take(&mut words, 2 * pooler.active),
            upper: (config.layers[1..].iter())
                .map(|layer| take(&mut words, 2 * layer.pooler.active))
                .collect(),
            words,
            beats: (2 * words).div_ceil(config.bus.result_bytes_per_beat),
        }
    }
}
