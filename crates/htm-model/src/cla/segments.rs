//! The pool of distal segments, and an index from each column to the synapses that listen to it.

use std::ops::Range;

use anyhow::{Result, ensure};
use htm_config::cla::{Layer, Memory};

use super::activity::{Activity, FIRST_WINNER, IDLE, set_bits};
use super::pooler::MAX_PERMANENCE;
use super::random::Random;
use crate::Table;
use crate::table::TableReader;

const MAX_USE: u8 = 3;
const PROBES: usize = 16;

/// An entry of the index: a slot that is not empty.
#[derive(Clone, Copy, Debug)]
struct Listener {
    segment: u16,
    slot: u8,
    /// The cell within its column, doubled, plus 1 if the synapse is connected.
    source: u8,
}

/// A segment's lit slots in the low byte, and those of them that are connected in the high byte.
pub(super) type Tally = u16;

/// For each permanence, of a slot that is not lit and of one that is: what it becomes, and whether
/// the index must hear of that.
pub(super) struct Change([[(u8, bool); 2]; 16]);

impl Change {
    pub fn new(config: &Memory, lit_gain: i8, other_loss: u8) -> Self {
        let standing = |permanence: u8| (permanence > 0, permanence >= config.connected);
        Self(std::array::from_fn(|old| {
            let old = old as u8;
            let lit = old.saturating_add_signed(lit_gain).min(MAX_PERMANENCE);
            [old.saturating_sub(other_loss), if old == 0 { 0 } else { lit }]
                .map(|new| (new, standing(new) != standing(old)))
        }))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Segments {
    config: Memory,
    /// Q, the ranks that growth visits.
    ranks: usize,
    in_use: usize,
    owners: Vec<u16>,
    uses: Vec<u8>,
    sources: Vec<u16>,
    permanences: Vec<u8>,
    /// By column rather than by cell, so that a burst is one long run and not many short ones.
    listeners: Vec<Vec<Listener>>,
    /// Where each slot that is not empty stands among its column's listeners.
    places: Vec<u32>,
}

impl Segments {
    pub fn new(layer: &Layer) -> Self {
        Self {
            config: layer.memory,
            ranks: layer.pooler.active.next_power_of_two(),
            in_use: 0,
            owners: Vec::new(),
            uses: Vec::new(),
            sources: Vec::new(),
            permanences: Vec::new(),
            listeners: vec![Vec::new(); layer.pooler.columns],
            places: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, segment: usize) -> u16 {
        self.owners[segment]
    }

    /// A cell's column, and its index there.
    pub fn locate(&self, cell: u16) -> (usize, u8) {
        let (cell, cells) = (usize::from(cell), self.config.cells);
        (cell >> cells.trailing_zeros(), (cell & (cells - 1)) as u8)
    }

    fn slots(&self, segment: usize) -> Range<usize> {
        segment * self.config.synapses..(segment + 1) * self.config.synapses
    }

    /// One for each segment, and then zeros up to a multiple of `run`.
    pub fn tallies(&self, previous: &Activity, run: usize) -> Vec<Tally> {
        let mut tallies: Vec<Tally> = vec![0; self.count().next_multiple_of(run)];
        let mut worth = [[0; 2]; 128];
        for active in &previous.columns {
            for (worth, &mark) in worth.iter_mut().zip(previous.cells(active.column)) {
                *worth = [1, 0x101].map(|it| it * Tally::from(mark != IDLE));
            }
            for listener in &self.listeners[usize::from(active.column)] {
                let tally = &mut tallies[usize::from(listener.segment)];
                *tally = tally.wrapping_add(worth.as_flattened()[usize::from(listener.source)]);
            }
        }
        tallies
    }

    pub fn adapt(&mut self, segment: usize, previous: &Activity, change: &Change) {
        let (slots, marks) = (self.slots(segment), previous.marks.as_slice());
        let mut crossed = 0u64;
        let synapses = self.sources[slots.clone()].iter().zip(&mut self.permanences[slots.clone()]);
        for (&cell, permanence) in synapses.rev() {
            let is_lit = marks[usize::from(cell)] != IDLE;
            let (new, crosses) = change.0[usize::from(*permanence % 16)][usize::from(is_lit)];
            (*permanence, crossed) = (new, crossed << 1 | u64::from(crosses));
        }
        for at in set_bits(crossed).map(|slot| slots.start + slot) {
            if self.permanences[at] == 0 {
                self.unlist(at);
            } else {
                let (column, source) = self.source(at);
                self.listeners[column][self.places[at] as usize].source = source;
            }
        }
    }

    /// Adds up to `synapses` from the previous winners. If `lost`, no connected slot gives way.
    pub fn grow(
        &mut self,
        segment: usize,
        previous: &Activity,
        synapses: usize,
        offset: usize,
        lost: bool,
    ) {
        let (slots, winners) = (self.slots(segment), &previous.columns);
        // Whether each mark is in a slot, and a bit for each slot not lit, by its permanence.
        let (mut is_present, mut spare) = ([false; 256], [0u64; 16]);
        let contents = self.sources[slots.clone()].iter().zip(&self.permanences[slots.clone()]);
        let mut empty = 0;
        for (slot, (&cell, &permanence)) in (0..64).zip(contents) {
            if permanence == 0 {
                empty |= 1 << slot;
            } else {
                let mark = previous.marks[usize::from(cell)];
                is_present[usize::from(mark)] = true;
                spare[usize::from(permanence % 16)] |= u64::from(mark == IDLE) << slot;
            }
        }
        spare[0] = empty;
        let too_strong = if lost { self.config.connected.into() } else { spare.len() };
        let mut weakest_first = spare[..too_strong].iter().copied().flat_map(set_bits);
        let start = (offset.wrapping_add(segment) & (self.ranks - 1)).min(winners.len());
        let ranks = (start..winners.len()).chain(0..start);
        for rank in
            ranks.filter(|rank| !is_present[usize::from(FIRST_WINNER) + rank]).take(synapses)
        {
            let Some(slot) = weakest_first.next() else { break };
            let cell = winners[rank].winner_cell(self.config.cells) as u16;
            self.fill(segment, slot, cell, self.config.initial);
        }
    }

    /// The column that a slot listens to, and its `Listener::source`.
    fn source(&self, at: usize) -> (usize, u8) {
        let (column, cell) = self.locate(self.sources[at]);
        (column, 2 * cell + u8::from(self.permanences[at] >= self.config.connected))
    }

    #[inline(always)]
    fn unlist(&mut self, at: usize) {
        let (column, place) = (self.locate(self.sources[at]).0, self.places[at]);
        let listeners = &mut self.listeners[column];
        let moved = listeners[listeners.len() - 1];
        listeners.swap_remove(place as usize);
        self.places[usize::from(moved.segment) * self.config.synapses + usize::from(moved.slot)] =
            place;
        // A stream that drifts would otherwise leave every column holding its largest list.
        if listeners.capacity() / 4 > listeners.len() + 16 {
            listeners.shrink_to(2 * listeners.len());
        }
    }

    #[inline(always)]
    fn fill(&mut self, segment: usize, slot: usize, cell: u16, permanence: u8) {
        let at = segment * self.config.synapses + slot;
        if self.permanences[at] > 0 {
            self.unlist(at);
        }
        (self.sources[at], self.permanences[at]) = (cell, permanence);
        if permanence > 0 {
            let (column, source) = self.source(at);
            let listeners = &mut self.listeners[column];
            self.places[at] = listeners.len() as u32;
            listeners.push(Listener { segment: segment as u16, slot: slot as u8, source });
        }
    }

    pub fn count_use(&mut self, segment: usize) {
        self.in_use += usize::from(self.uses[segment] == 0);
        self.uses[segment] = MAX_USE.min(self.uses[segment] + 1);
    }

    /// An empty segment for this cell, unless every probe finds one in use.
    pub fn allocate(&mut self, owner: u16, random: &mut Random) -> Option<usize> {
        if self.count() < self.config.segments {
            return Some(self.push(owner, 0));
        }
        let segment = (0..PROBES).find_map(|_| self.probe(random.draw()))?;
        self.owners[segment] = owner;
        (0..self.config.synapses).for_each(|slot| self.fill(segment, slot, 0, 0));
        Some(segment)
    }

    fn push(&mut self, owner: u16, uses: u8) -> usize {
        self.owners.push(owner);
        self.uses.push(uses);
        self.in_use += usize::from(uses > 0);
        let slots = self.count() * self.config.synapses;
        self.sources.resize(slots, 0);
        self.permanences.resize(slots, 0);
        self.places.resize(slots, 0);
        self.count() - 1
    }

    fn probe(&mut self, draw: u32) -> Option<usize> {
        let segment = ((draw >> 16) as usize * self.config.segments) >> 16;
        let uses = &mut self.uses[segment];
        if *uses == 0 {
            return Some(segment);
        }
        if 4 * self.in_use > 3 * self.config.segments {
            *uses -= 1;
            self.in_use -= usize::from(*uses == 0);
        }
        None
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        let name = |table: &str| format!("{prefix}.{table}");
        tables.extend([
            Table::new(&name("pool"), 2, [self.count() as i32, self.in_use as i32]),
            Table::of(&name("owners"), 1, &self.owners),
            Table::of(&name("uses"), 1, &self.uses),
            Table::of(&name("sources"), self.config.synapses, &self.sources),
            Table::of(&name("distal"), self.config.synapses, &self.permanences),
        ]);
    }

    /// Fills a new pool.
    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let name = |table: &str| format!("{prefix}.{table}");
        let last_cell = (self.listeners.len() * self.config.cells - 1) as u16;
        let [count, in_use] = reader.take_record(&name("pool"), [self.config.segments; 2])?;
        let (count, slots) = (count as usize, self.config.synapses);
        let owners = reader.take_as(&name("owners"), count, 1, last_cell)?;
        let uses = reader.take_as(&name("uses"), count, 1, MAX_USE)?;
        let sources = reader.take_as(&name("sources"), count, slots, last_cell)?;
        let permanences = reader.take_as(&name("distal"), count, slots, MAX_PERMANENCE)?;
        for (owner, uses) in owners.into_iter().zip(uses) {
            self.push(owner, uses);
        }
        for (at, (cell, permanence)) in sources.into_iter().zip(permanences).enumerate() {
            self.fill(at / slots, at % slots, cell, permanence);
        }
        let found = self.in_use;
        ensure!(
            found == in_use as usize,
            "table {prefix}.pool has {in_use} in use, but {found} are"
        );
        Ok(())
    }
}
