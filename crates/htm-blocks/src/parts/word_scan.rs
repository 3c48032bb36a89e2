//! Steps through the words of a table that hold rows in use.

use netlist::{Signal, Ty};

use super::numbers::scaled;

/// The word that a scan is at. An empty table takes one word, with no row in use.
#[derive(Clone, Copy)]
pub struct WordScan<'m> {
    /// Its address.
    pub word: Signal<'m>,
    /// Rows in use from its first row on.
    pub rows_left: Signal<'m>,
    /// It is word 0.
    pub first: Signal<'m>,
    /// No later word is in use, so the next step goes back to word 0.
    pub last: Signal<'m>,
}

impl<'m> WordScan<'m> {
    /// Scans the first `count` rows of `words` words, a word in each cycle where `step` is 1.
    pub fn new(
        count: Signal<'m>,
        words: usize,
        rows_per_word: usize,
        step: Signal<'m>,
    ) -> WordScan<'m> {
        let m = count.builder();
        if words == 1 {
            return WordScan {
                word: m.bit(false),
                rows_left: count,
                first: m.bit(true),
                last: m.bit(true),
            };
        }
        let word = m.register_reset("word", Ty::index(words), 0);
        let rows_left = (count - scaled(word, rows_per_word, count.width())).named("rows_left");
        let last = rows_left.at_most(rows_per_word as i128).named("last_word");
        m.when(step, || word.set((!last).mux(word + 1, 0)));
        WordScan { word, rows_left, first: word.is(0).named("first_word"), last }
    }
}
