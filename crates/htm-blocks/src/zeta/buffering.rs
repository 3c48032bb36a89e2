//! How many images each buffer between two stages holds.
//!
//! A second slot lets both stages work at once, but doubles what are some of the largest memories
//! of a narrow core. It is left out where the two stages, one after the other, take at most a third
//! longer than the core's slowest stage.

use super::{Sizes, packets};

/// Roughly the cycles from one stage's last step to the next one's first.
const HAND_OVER: usize = 16;

/// The slots of each buffer: 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffering {
    /// Between the input and the level.
    pub frames: usize,
    /// Between the level and the top match.
    pub beliefs: usize,
    /// Between the top match and the scoring.
    pub energies: usize,
}

impl Sizes<'_> {
    /// The buffers of this core.
    pub fn buffering(&self) -> Buffering {
        let input = packets::image_beats(self.config);
        let level = self.config.windows() * self.column_words();
        let (matching, scoring) = (self.match_words(), self.score_words());
        let slowest = input.max(level).max(matching).max(scoring);
        let slots = |cycles| if 3 * (cycles + HAND_OVER) <= 4 * slowest { 1 } else { 2 };
        // Moving the weights takes twice as long again as scoring.
        let passes = if self.learns { 3 } else { 1 };
        Buffering {
            frames: slots(input + level),
            beliefs: slots(level + if self.is_linear() { passes * scoring } else { matching }),
            energies: slots(matching + passes * scoring),
        }
    }
}
