//! The pool of distal segments, and an index from each column to the synapses that listen to it.

use anyhow::{Result, ensure};
use htm_config::cla::{Layer, Memory};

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

#[derive(Clone, Debug)]
pub(super) struct Segments {
    config: Memory,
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

    /// The cell and the permanence in a slot.
    pub fn slot(&self, segment: usize, slot: usize) -> (u16, u8) {
        let at = segment * self.config.synapses + slot;
        (self.sources[at], self.permanences[at])
    }

    /// Adds to `tallies` the slots that listen to these cells of a column.
    pub fn tally(&self, column: usize, cells: u32, tallies: &mut [Tally]) {
        let mut worth = [0; 64];
        for cell in (0..self.config.cells).filter(|cell| cells >> cell & 1 == 1) {
            (worth[2 * cell], worth[2 * cell + 1]) = (1, 0x101);
        }
        for listener in &self.listeners[column] {
            let tally = &mut tallies[usize::from(listener.segment)];
            *tally = tally.wrapping_add(worth[usize::from(listener.source) % 64]);
        }
    }

    #[inline]
    pub fn set_permanence(&mut self, segment: usize, slot: usize, permanence: u8) {
        let at = segment * self.config.synapses + slot;
        let old = std::mem::replace(&mut self.permanences[at], permanence);
        let connected = self.config.connected;
        if (old == 0) != (permanence == 0) || (old >= connected) != (permanence >= connected) {
            self.reindex(segment, slot, old);
        }
    }

    fn reindex(&mut self, segment: usize, slot: usize, old_permanence: u8) {
        let at = segment * self.config.synapses + slot;
        let (column, cell) = self.locate(self.sources[at]);
        let (listeners, permanence) = (&mut self.listeners[column], self.permanences[at]);
        let source = 2 * cell + u8::from(permanence >= self.config.connected);
        let place = self.places[at] as usize;
        if old_permanence == 0 {
            self.places[at] = listeners.len() as u32;
            listeners.push(Listener { segment: segment as u16, slot: slot as u8, source });
        } else if permanence > 0 {
            listeners[place].source = source;
        } else {
            listeners.swap_remove(place);
            if let Some(moved) = listeners.get(place) {
                let at =
                    usize::from(moved.segment) * self.config.synapses + usize::from(moved.slot);
                self.places[at] = place as u32;
            }
            // A stream that drifts would otherwise leave every column holding its largest list.
            if listeners.capacity() > 4 * listeners.len() + 64 {
                listeners.shrink_to(2 * listeners.len());
            }
        }
    }

    pub fn fill(&mut self, segment: usize, slot: usize, cell: u16, permanence: u8) {
        self.set_permanence(segment, slot, 0);
        self.sources[segment * self.config.synapses + slot] = cell;
        self.set_permanence(segment, slot, permanence);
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
