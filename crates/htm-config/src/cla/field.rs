//! An input field: the data that it takes, and how that is encoded.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::zeta::keys::is_default;

/// One input of a step, and its encoder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// The data that the field takes.
    pub kind: FieldKind,
    /// The name of its column in the data. Without one, it takes the column of its kind that is left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub column: Option<String>,
    /// The lowest and highest value of a scalar, or one period of a cyclic field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "[Number; 2]")]
    pub range: Option<[Number; 2]>,
    /// How many values are told apart: the buckets, the categories or the raw bits.
    #[schemars(range(min = 1, max = 8192))]
    pub buckets: usize,
    /// The bits that one value sets; 1 for raw bits.
    #[schemars(range(min = 1, max = 256))]
    #[serde(default = "one")]
    pub width: usize,
    /// The field is encoded once for each of these, as it was that many steps ago.
    #[schemars(length(min = 1, max = 16), inner(range(min = 0, max = 4095)))]
    #[serde(default = "now")]
    pub delays: Vec<usize>,
    /// The predictor's weights on this field's bits learn at 2^-shift. With 0 it has none.
    #[schemars(range(min = 0, max = 16))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub weight_shift: u32,
}

fn one() -> usize {
    1
}

fn now() -> Vec<usize> {
    vec![0]
}

/// The data that a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// A number.
    Scalar,
    /// A number that wraps round, such as an angle.
    Cyclic,
    /// The timestamp's time of day.
    TimeOfDay,
    /// The timestamp's day of the week.
    Weekday,
    /// The timestamp's time since the week began.
    TimeOfWeek,
    /// One of a set of names.
    Category,
    /// A vector of bits.
    Bits,
}

/// How the core turns a field into bits. Time is the host's concern, so the core has only these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoder {
    /// A run of bits that slides with the value.
    Scalar,
    /// A run of bits that wraps round.
    Cyclic,
    /// A run of bits of its own for each value.
    Category,
    /// The bits as given.
    Raw,
}

impl Field {
    /// The encoder of this kind of field.
    pub fn encoder(&self) -> Encoder {
        use FieldKind::*;
        match self.kind {
            Scalar => Encoder::Scalar,
            Cyclic | TimeOfDay | Weekday | TimeOfWeek => Encoder::Cyclic,
            Category => Encoder::Category,
            Bits => Encoder::Raw,
        }
    }

    /// The input bits of one delay tap.
    pub fn tap_bits(&self) -> usize {
        match self.encoder() {
            Encoder::Scalar => self.buckets + self.width - 1,
            Encoder::Cyclic | Encoder::Raw => self.buckets,
            Encoder::Category => self.buckets * self.width,
        }
    }

    /// The input bits of all taps.
    pub fn input_bits(&self) -> usize {
        self.tap_bits() * self.delays.len()
    }

    /// The `range` key, as floating-point numbers.
    pub fn bounds(&self) -> Option<(f64, f64)> {
        let [low, high] = self.range.as_ref()?;
        low.as_f64().zip(high.as_f64())
    }
}
