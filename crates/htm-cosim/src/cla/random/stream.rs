//! A stream that can be learned, with all that real data does to one.

use htm_config::ClaConfig;
use htm_config::cla::{Encoder, Field};
use htm_model::cla::{Input, Value};
use rand::Rng;

use crate::random::Draw;

/// A few labelled sequences that share elements, played one after another.
pub(crate) struct Stream {
    sequences: Vec<Vec<Input>>,
    /// What is left of the sequence now playing.
    rest: Vec<Input>,
    resets_between: bool,
    /// Each kind of disturbance strikes one step in this many.
    odds: u32,
}

impl Stream {
    pub fn new(random: &mut impl Rng, config: &ClaConfig) -> Stream {
        let elements: Vec<_> =
            (0..random.random_range(2..=7)).map(|_| any_step(random, config)).collect();
        let count = random.random_range(1..=3);
        let sequence =
            |_| (0..random.random_range(2..=6)).map(|_| random.pick(&elements)).collect();
        Stream {
            sequences: (0..count).map(sequence).collect(),
            rest: Vec::new(),
            resets_between: random.one_in(3),
            odds: random.pick(&[6, 16, 60]),
        }
    }

    pub fn draw(&mut self, random: &mut impl Rng, config: &ClaConfig) -> Input {
        let starts = self.rest.is_empty();
        if starts {
            self.rest = random.pick(&self.sequences);
        }
        let mut input = self.rest.remove(0);
        if random.one_in(self.odds) {
            input = any_step(random, config);
        }
        for value in &mut input.values {
            if random.one_in(self.odds) {
                *value = Value::Missing;
            }
        }
        if random.one_in(self.odds) {
            input.label = random.pick(&[None, Some(u16::MAX), Some(classes(config))]);
        }
        input.reset = starts && self.resets_between || random.one_in(2 * self.odds);
        input.learn = !random.one_in(self.odds);
        input
    }
}

fn classes(config: &ClaConfig) -> u16 {
    config.classifier.map_or(1, |classifier| classifier.classes as u16)
}

fn any_step(random: &mut impl Rng, config: &ClaConfig) -> Input {
    let values = config.fields.iter().map(|field| any_value(random, field)).collect();
    Input { label: Some(random.edgy(0..=classes(config) - 1)), ..Input::new(values) }
}

fn any_value(random: &mut impl Rng, field: &Field) -> Value {
    match field.encoder() {
        Encoder::Raw => {
            let eighths = random.edgy(0..=8);
            Value::Bits((0..field.buckets).map(|_| random.random_ratio(eighths, 8)).collect())
        }
        _ => Value::Word(any_word(random, field)),
    }
}

fn any_word(random: &mut impl Rng, field: &Field) -> u16 {
    let bucket = random.edgy(0..=field.buckets);
    match (field.encoder(), random.random_range(0..8)) {
        // A comparison that drops a high bit would take this for a category.
        (Encoder::Category, 0) => bucket as u16 | 1 << random.random_range(0..16),
        (Encoder::Category, _) => bucket as u16,
        (_, 0..=2) => {
            let boundary = (bucket << 16).div_ceil(field.buckets);
            boundary.saturating_sub(random.random_range(0..=1)).min(0xffff) as u16
        }
        _ => random.edgy(0..=u16::MAX),
    }
}
