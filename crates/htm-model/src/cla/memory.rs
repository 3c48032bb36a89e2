//! The temporal memory: active columns in, active and winner cells out.

use anyhow::Result;
use htm_config::cla::{self, Layer};

use super::activity::Activity;
use super::random::Random;
use super::segments::{Change, Segments, Tally};
use super::step::ActiveColumn;
use crate::Table;
use crate::table::TableReader;

const NO_RANK: u8 = u8::MAX;

/// A segment with enough lit slots to match.
#[derive(Clone, Copy, Debug)]
struct Match {
    segment: usize,
    /// Its owner's column, and that cell's index there.
    column: usize,
    cell: u8,
    lit: usize,
    is_active: bool,
}

/// What the previous cells make of the pool, in order of segment.
pub(super) struct Matches(Vec<Match>);

impl Matches {
    /// The column of each active segment.
    pub fn predicted(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|found| found.is_active).map(|found| found.column)
    }
}

/// What the segments of an active column say.
#[derive(Clone, Copy, Debug, Default)]
struct Verdict {
    /// A bit for each cell that owns an active segment.
    predicted: u32,
    best: Option<Match>,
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
    /// For every column, its rank in this step. Between steps all are `NO_RANK`.
    ranks: Vec<u8>,
}

impl Memory {
    pub fn new(layer: &Layer, random: Random) -> Self {
        let columns = layer.pooler.columns;
        Self {
            layer: *layer,
            random,
            segments: Segments::new(layer),
            pointers: vec![0; columns],
            previous: Activity::new(layer),
            lost: false,
            ranks: vec![NO_RANK; columns],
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

    pub fn begin_step(&mut self, reset: bool) -> Matches {
        if reset {
            self.previous.clear();
        }
        Matches(self.matches())
    }

    pub fn step(&mut self, matches: &Matches, columns: &[u16], learns: bool) -> &[ActiveColumn] {
        for (rank, &column) in (0..).zip(columns) {
            self.ranks[usize::from(column)] = rank;
        }
        let verdicts = self.judge(columns.len(), &matches.0);
        let active: Vec<_> =
            columns.iter().zip(&verdicts).map(|(&column, it)| self.activate(column, it)).collect();
        if learns && self.layer.memory.learning {
            self.learn(&matches.0, &active, &verdicts);
        }
        let bursting = active.iter().filter(|active| active.bursting).count();
        self.lost = self.layer.memory.protect
            && !self.previous.columns.is_empty()
            && 2 * bursting > active.len();
        self.previous.clear();
        for (active, verdict) in active.into_iter().zip(verdicts) {
            self.ranks[usize::from(active.column)] = NO_RANK;
            self.previous.push(active, verdict.predicted);
        }
        &self.previous.columns
    }

    /// In order of segment. Every active segment is among them.
    fn matches(&self) -> Vec<Match> {
        const RUN: usize = 16;
        let tallies = self.segments.tallies(&self.previous, RUN);
        let cla::Memory { matching, activation, .. } = self.layer.memory;
        let is_match = |tally: Tally| tally & 0xff >= matching as Tally;
        let mut matches = Vec::new();
        for (index, run) in tallies.as_chunks::<RUN>().0.iter().enumerate() {
            let mut found =
                (0..RUN).fold(0u16, |bits, at| bits | u16::from(is_match(run[at])) << at);
            while found != 0 {
                let at = found.trailing_zeros() as usize;
                let [lit, connected] = run[at].to_le_bytes().map(usize::from);
                let (segment, is_active) = (index * RUN + at, connected >= activation);
                let (column, cell) = self.segments.locate(self.segments.owner(segment));
                matches.push(Match { segment, column, cell, lit, is_active });
                found &= found - 1;
            }
        }
        matches
    }

    fn judge(&self, ranks: usize, matches: &[Match]) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::default(); ranks];
        for &found in matches {
            if let Some(verdict) = verdicts.get_mut(usize::from(self.ranks[found.column])) {
                verdict.predicted |= u32::from(found.is_active) << found.cell;
                if verdict.best.is_none_or(|best| found.lit > best.lit) {
                    verdict.best = Some(found);
                }
            }
        }
        verdicts
    }

    fn activate(&self, column: u16, verdict: &Verdict) -> ActiveColumn {
        let winner = match (verdict.predicted, verdict.best) {
            (0, None) => self.pointers[usize::from(column)],
            (0, Some(best)) => best.cell,
            (predicted, _) => predicted.trailing_zeros() as u8,
        };
        ActiveColumn { column, winner, bursting: verdict.predicted == 0 }
    }

    fn learn(&mut self, matches: &[Match], active: &[ActiveColumn], verdicts: &[Verdict]) {
        let Self { layer: Layer { memory: config, .. }, segments, previous, lost, .. } = self;
        let offset = self.random.draw() as usize;
        let decrement = if *lost { 0 } else { config.decrement };
        let reward = Change::new(config, config.increment as i8, decrement);
        let punishment = Change::new(config, -(config.punishment as i8), 0);
        let reinforce = |segments: &mut Segments, found: Match| {
            segments.adapt(found.segment, previous, &reward);
            if found.lit < config.growth {
                segments.grow(found.segment, previous, config.growth - found.lit, offset, *lost);
            }
        };
        for &found in matches.iter().filter(|found| found.is_active) {
            if self.ranks[found.column] != NO_RANK {
                reinforce(segments, found);
                if !*lost {
                    segments.count_use(found.segment);
                }
            } else if !*lost {
                segments.adapt(found.segment, previous, &punishment);
            }
        }
        let bursting = || active.iter().zip(verdicts).filter(|(active, _)| active.bursting);
        bursting().filter_map(|(_, verdict)| verdict.best).for_each(|it| reinforce(segments, it));
        if previous.columns.is_empty() {
            return;
        }
        for (active, _) in bursting().filter(|(_, verdict)| verdict.best.is_none()) {
            self.pointers[usize::from(active.column)] = (active.winner + 1) % config.cells as u8;
            let owner = active.winner_cell(config.cells) as u16;
            if let Some(segment) = segments.allocate(owner, &mut self.random) {
                segments.grow(segment, previous, config.growth, offset, *lost);
            }
        }
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        self.previous.write(prefix, tables);
        tables.push(Table::of(&format!("{prefix}.pointers"), 1, &self.pointers));
        if self.layer.memory.protect {
            tables.push(Table::of(&format!("{prefix}.lost"), 1, &[self.lost]));
        }
        self.segments.write(prefix, tables);
    }

    /// Fills a new memory.
    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let Layer { pooler, memory, .. } = self.layer;
        self.previous.read(prefix, reader)?;
        let last_cell = memory.cells as u8 - 1;
        self.pointers =
            reader.take_as(&format!("{prefix}.pointers"), pooler.columns, 1, last_cell)?;
        self.lost = memory.protect && reader.take_count(&format!("{prefix}.lost"), 1)? == 1;
        self.segments.read(prefix, reader)
    }
}
