//! How many images each buffer between two stages holds.
//!
//! A second slot lets both stages work at once, but doubles what are some of the largest memories
//! of a narrow core. It is left out where the two stages, one after the other, take at most a third
//! longer than the core's slowest stage.

use super::{Sizes, column_memory, packets};

/// Roughly the cycles from one stage's last step to the next one's first.
const HAND_OVER: usize = 16;

/// The slots of each buffer: 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffering {
    /// Between the input and the first level.
    pub frames: usize,
    /// Between this level and the level or top node above.
    pub beliefs: usize,
    /// Between the top match and the scoring.
    pub energies: usize,
}

impl Sizes<'_> {
    /// Cycles that this level takes for an image.
    pub(crate) fn level_cycles(&self) -> usize {
        self.node_windows() * column_memory::interval(self)
    }

    /// And of those, the ones for which it needs its input: none, if it takes all windows at once.
    fn reading_cycles(&self) -> usize {
        if self.is_per_position() { 0 } else { self.level_cycles() }
    }

    /// The buffers of this core.
    pub fn buffering(&self) -> Buffering {
        let input = packets::image_beats(self.config);
        let (matching, scoring) = (self.match_words(), self.score_words());
        let levels = self.levels().map(|level| level.level_cycles());
        let slowest = levels.fold(input.max(matching).max(scoring), usize::max);
        let slots = |cycles| if 3 * (cycles + HAND_OVER) <= 4 * slowest { 1 } else { 2 };
        // Moving the weights takes twice as long again as scoring.
        let scoring = if self.learns { 3 * scoring } else { scoring };
        let above = match self.is_last() {
            false => self.at(self.index + 1).reading_cycles(),
            true if self.is_linear() => scoring,
            true => matching,
        };
        Buffering {
            frames: slots(input + self.at(0).reading_cycles()),
            beliefs: slots(self.level_cycles() + above),
            energies: slots(matching + scoring),
        }
    }
}
