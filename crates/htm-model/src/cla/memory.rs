//! The temporal memory: active columns in, active and winner cells out.

use anyhow::{Result, ensure};
use htm_config::cla::{self, Layer};

use super::pooler::MAX_PERMANENCE;
use super::random::Random;
use super::segments::{Segments, Tally};
use super::step::{ActiveColumn, column_table, take_columns};
use crate::Table;
use crate::table::TableReader;

const NO_RANK: u8 = u8::MAX;

/// The active columns and cells of one step.
#[derive(Clone, Debug)]
struct Activity {
    columns: Vec<ActiveColumn>,
    /// For every column, a bit for each active cell.
    cells: Vec<u32>,
    /// For every column, its rank or `NO_RANK`.
    ranks: Vec<u8>,
}

impl Activity {
    fn new(columns: usize) -> Self {
        Self { columns: Vec::new(), cells: vec![0; columns], ranks: vec![NO_RANK; columns] }
    }

    fn push(&mut self, active: ActiveColumn, cells: u32) {
        let column = usize::from(active.column);
        (self.cells[column], self.ranks[column]) = (cells, self.columns.len() as u8);
        self.columns.push(active);
    }

    fn clear(&mut self) {
        for column in self.columns.drain(..).map(|active| usize::from(active.column)) {
            (self.cells[column], self.ranks[column]) = (0, NO_RANK);
        }
    }
}

/// A segment with enough lit slots to match.
#[derive(Clone, Copy, Debug)]
struct Match {
    segment: usize,
    lit: usize,
    is_active: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Memory {
    layer: Layer,
    pub random: Random,
    segments: Segments,
    pointers: Vec<u8>,
    previous: Activity,
    /// With `protect`: the previous step could have been predicted, but mostly burst.
    lost: bool,
    /// Empty between steps.
    current: Activity,
}

impl Memory {
    pub fn new(layer: &Layer, random: Random) -> Self {
        let columns = layer.pooler.columns;
        Self {
            layer: *layer,
            random,
            segments: Segments::new(layer),
            pointers: vec![0; columns],
            previous: Activity::new(columns),
            lost: false,
            current: Activity::new(columns),
        }
    }

    pub fn segment_count(&self) -> usize {
        self.segments.count()
    }

    pub fn predicted_cells(&self) -> Vec<usize> {
        let active = self.matches().into_iter().filter(|found| found.is_active);
        let mut cells: Vec<usize> =
            active.map(|it| self.segments.owner(it.segment).into()).collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    pub fn step(&mut self, columns: &[u16], reset: bool, learns: bool) -> &[ActiveColumn] {
        if reset {
            self.previous.clear();
        }
        let matches = self.matches();
        let best = self.activate(columns, &matches);
        if learns && self.layer.memory.learning {
            self.learn(&matches, &best);
        }
        let bursting = self.current.columns.iter().filter(|active| active.bursting).count();
        self.lost = self.layer.memory.protect
            && !self.previous.columns.is_empty()
            && 2 * bursting > columns.len();
        std::mem::swap(&mut self.previous, &mut self.current);
        self.current.clear();
        &self.previous.columns
    }

    /// In order of segment. Every active segment is among them.
    fn matches(&self) -> Vec<Match> {
        const RUN: usize = 16;
        let mut tallies: Vec<Tally> = vec![0; self.segments.count().next_multiple_of(RUN)];
        for column in self.previous.columns.iter().map(|active| usize::from(active.column)) {
            self.segments.tally(column, self.previous.cells[column], &mut tallies);
        }
        let cla::Memory { matching, activation, .. } = self.layer.memory;
        let is_match = |tally: Tally| tally & 0xff >= matching as Tally;
        let mut matches = Vec::new();
        for (index, run) in tallies.as_chunks::<RUN>().0.iter().enumerate() {
            let mut found =
                (0..RUN).fold(0u16, |bits, at| bits | u16::from(is_match(run[at])) << at);
            while found != 0 {
                let at = found.trailing_zeros() as usize;
                let [lit, connected] = run[at].to_le_bytes().map(usize::from);
                matches.push(Match {
                    segment: index * RUN + at,
                    lit,
                    is_active: connected >= activation,
                });
                found &= found - 1;
            }
        }
        matches
    }

    /// Fills `current`, and gives the best match of each of its columns.
    fn activate(&mut self, columns: &[u16], matches: &[Match]) -> Vec<Option<Match>> {
        for &column in columns {
            let winner = self.pointers[usize::from(column)];
            self.current.push(ActiveColumn { column, winner, bursting: true }, 0);
        }
        let mut best: Vec<Option<Match>> = vec![None; columns.len()];
        for &found in matches {
            let (column, cell) = self.segments.locate(self.segments.owner(found.segment));
            let rank = usize::from(self.current.ranks[column]);
            if let Some(best) = best.get_mut(rank) {
                self.current.cells[column] |= u32::from(found.is_active) << cell;
                if best.is_none_or(|best| found.lit > best.lit) {
                    (*best, self.current.columns[rank].winner) = (Some(found), cell);
                }
            }
        }
        let all_cells = self.all_cells();
        for active in &mut self.current.columns {
            match &mut self.current.cells[usize::from(active.column)] {
                cells @ 0 => *cells = all_cells,
                cells => (active.winner, active.bursting) = (cells.trailing_zeros() as u8, false),
            }
        }
        best
    }

    fn all_cells(&self) -> u32 {
        u32::MAX >> (32 - self.layer.memory.cells)
    }

    fn learn(&mut self, matches: &[Match], best: &[Option<Match>]) {
        let config = self.layer.memory;
        let offset = self.random.draw() as usize;
        for &found in matches.iter().filter(|found| found.is_active) {
            let (column, _) = self.segments.locate(self.segments.owner(found.segment));
            if self.current.ranks[column] != NO_RANK {
                self.reinforce(found, offset);
                if !self.lost {
                    self.segments.count_use(found.segment);
                }
            } else if !self.lost {
                self.adapt(found.segment, |lit| lit.saturating_sub(config.punishment), 0);
            }
        }
        let mut unmatched = Vec::new();
        for (rank, &best) in best.iter().enumerate() {
            match (self.current.columns[rank], best) {
                (ActiveColumn { bursting: false, .. }, _) => {}
                (_, Some(best)) => self.reinforce(best, offset),
                (active, None) => unmatched.push(active),
            }
        }
        if self.previous.columns.is_empty() {
            return;
        }
        for active in unmatched {
            self.pointers[usize::from(active.column)] = (active.winner + 1) % config.cells as u8;
            let owner = active.winner_cell(config.cells) as u16;
            if let Some(segment) = self.segments.allocate(owner, &mut self.random) {
                self.grow(segment, config.growth, offset);
            }
        }
    }

    fn reinforce(&mut self, found: Match, offset: usize) {
        let cla::Memory { increment, decrement, growth, .. } = self.layer.memory;
        let decrement = if self.lost { 0 } else { decrement };
        self.adapt(found.segment, |lit| MAX_PERMANENCE.min(lit + increment), decrement);
        if found.lit < growth {
            self.grow(found.segment, growth - found.lit, offset);
        }
    }

    fn is_lit(&self, (cell, permanence): (u16, u8)) -> bool {
        let (column, cell) = self.segments.locate(cell);
        (permanence > 0) & (self.previous.cells[column] >> cell & 1 == 1)
    }

    fn adapt(&mut self, segment: usize, change_lit: impl Fn(u8) -> u8, other_loss: u8) {
        for slot in 0..self.layer.memory.synapses {
            let synapse @ (_, old) = self.segments.slot(segment, slot);
            let new =
                if self.is_lit(synapse) { change_lit(old) } else { old.saturating_sub(other_loss) };
            self.segments.set_permanence(segment, slot, new);
        }
    }

    fn grow(&mut self, segment: usize, synapses: usize, offset: usize) {
        let config = self.layer.memory;
        // A bit for each rank whose winner is there, and for each slot not lit, by its permanence.
        let mut present = 0u128;
        let mut spare = [0u64; MAX_PERMANENCE as usize + 1];
        for slot in 0..config.synapses {
            let synapse @ (cell, permanence) = self.segments.slot(segment, slot);
            if self.is_lit(synapse) {
                let (column, cell) = self.segments.locate(cell);
                let rank = self.previous.ranks[column];
                present |=
                    u128::from(self.previous.columns[usize::from(rank)].winner == cell) << rank;
            } else if !self.lost || permanence < config.connected {
                spare[usize::from(permanence)] |= 1 << slot;
            }
        }
        let weakest_first = spare.into_iter().flat_map(set_bits);
        let winners = &self.previous.columns;
        let start =
            offset.wrapping_add(segment) & (self.layer.pooler.active.next_power_of_two() - 1);
        let ranks = (start..winners.len()).chain(0..start.min(winners.len()));
        let absent = ranks.filter(|rank| present >> rank & 1 == 0);
        for (rank, slot) in absent.zip(weakest_first).take(synapses) {
            let cell = winners[rank].winner_cell(config.cells) as u16;
            self.segments.fill(segment, slot, cell, config.initial);
        }
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        let (ranks, cells) = (self.layer.pooler.active, self.layer.memory.cells);
        let columns = &self.previous.columns;
        let mask = |rank| {
            columns
                .get(rank)
                .map_or(0, |it: &ActiveColumn| self.previous.cells[usize::from(it.column)])
        };
        let bits =
            (0..ranks).map(mask).flat_map(|mask| (0..cells).map(move |at| (mask >> at & 1) as i32));
        tables.extend([
            column_table(&format!("{prefix}.active"), std::slice::from_ref(columns), ranks),
            Table::new(&format!("{prefix}.active_cells"), cells, bits),
            Table::of(&format!("{prefix}.pointers"), 1, &self.pointers),
        ]);
        if self.layer.memory.protect {
            tables.push(Table::of(&format!("{prefix}.lost"), 1, &[self.lost]));
        }
        self.segments.write(prefix, tables);
    }

    /// Fills a new memory.
    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let (pooler, cells) = (self.layer.pooler, self.layer.memory.cells);
        let columns = take_columns(reader, &format!("{prefix}.active"), 1, &self.layer)?.concat();
        let name = format!("{prefix}.active_cells");
        for (rank, row) in
            reader.take(&name, pooler.active, cells, 0..=1)?.chunks(cells).enumerate()
        {
            let mask = row.iter().rfold(0, |mask, &bit| mask << 1 | bit as u32);
            let agrees = match columns.get(rank) {
                None => mask == 0,
                Some(active) if active.bursting => mask == self.all_cells(),
                Some(active) => mask.trailing_zeros() == u32::from(active.winner),
            };
            ensure!(agrees, "table {name}, row {rank}, disagrees with {prefix}.active");
            if let Some(&active) = columns.get(rank) {
                self.previous.push(active, mask);
            }
        }
        self.pointers =
            reader.take_as(&format!("{prefix}.pointers"), pooler.columns, 1, cells as u8 - 1)?;
        self.lost =
            self.layer.memory.protect && reader.take_count(&format!("{prefix}.lost"), 1)? == 1;
        self.segments.read(prefix, reader)
    }
}

/// The positions of the ones, lowest first.
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
