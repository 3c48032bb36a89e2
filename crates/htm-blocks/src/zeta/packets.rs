//! The zeta core's stream packets. Byte 0 of a beat is the low byte of TDATA.
//!
//! An *image packet* is the pixels in raster order, a byte each; spare bytes of the last beat are
//! ignored. A *training packet*, for every learning phase, is one beat that holds the label, with
//! all its other bytes 0, and then an image packet. A *result packet* is little-endian 16-bit
//! words: a header, then the belief in each class; spare words of the last beat are 0.
//!
//! A malformed packet teaches nothing. In inference it is still answered, so that results stay in
//! step with images: class 0, no beliefs, and [`MALFORMED`] set.

use htm_config::ZetaConfig;

use crate::bus::register_map::Field;

/// Header field.
pub const CLASS: Field = Field::new("class", 0, 8, "The class with the highest score.");
/// Header flag.
pub const NO_BELIEF: Field =
    Field::flag("no_belief", 8, "No score is above 0, so all beliefs are 0.");
/// Header flag.
pub const MALFORMED: Field = Field::flag("malformed", 9, "The image packet was short or long.");
/// Header flag.
pub const UNTRAINED: Field = Field::flag("untrained", 10, "The top node holds no column.");

/// The fields of a result's header, from bit 0 up.
pub const HEADER: &[Field] = &[CLASS, NO_BELIEF, MALFORMED, UNTRAINED];

/// Beats in an image packet; a training packet has one more.
pub fn image_beats(config: &ZetaConfig) -> usize {
    config.image.pixels().div_ceil(config.bus.pixels_per_beat)
}

/// Beats in a result packet.
pub fn result_beats(config: &ZetaConfig) -> usize {
    (2 * (config.classes + 1)).div_ceil(config.bus.result_bytes_per_beat)
}
