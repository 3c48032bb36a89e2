//! A cla core's steps and results as the bytes that cross its ports. The layouts are those of
//! [`htm_blocks::cla::packets`].
//!
//! ```
//! use htm_packets::{Input, read_result, result_packet, step_packet};
//!
//! let config = htm_config::Config::preset("cla")?.cla()?.clone();
//! let input = Input::words(&[0x1234, 7]);
//! assert_eq!(step_packet(&config, &input)?[6..10], [0x34, 0x12, 7, 0]);
//!
//! let output = htm_model::ClaModel::new(&config)?.step(&input)?.clone();
//! assert_eq!(read_result(&config, &result_packet(&config, Some(&output)))?, Some(output));
//! # anyhow::Ok(())
//! ```

mod result;
mod step;

use std::ops::Range;

use bitvec::prelude::*;

pub use htm_model::cla::{Input, Output, Value};
pub use result::{read_result, result_packet};
pub use step::{ignored_bits, step_packet};

/// The bits of some 16-bit words.
fn bits_of(words: &Range<usize>) -> Range<usize> {
    16 * words.start..16 * words.end
}

/// The bits of one.
fn word(index: usize) -> Range<usize> {
    bits_of(&(index..index + 1))
}

/// A packet, with bit 0 in the low bit of its first byte.
type Bits = BitVec<u8, Lsb0>;
