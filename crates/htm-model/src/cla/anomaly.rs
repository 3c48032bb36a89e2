//! The anomaly level, the range rule and the alarm.

use anyhow::{Result, ensure};
use htm_config::cla::{Anomaly, Pooler};

use super::step::Output;
use crate::Table;
use crate::table::TableReader;

const WARM_UP_STEPS: i32 = 64;
const HALVING_STEPS: i32 = 32768;
const BINS: usize = 32;
const HALVING_TOTAL: i32 = 4096;
/// Every active column bursts at the greatest rarity.
const MAX_MEAN: usize = 225 * 1024;

#[derive(Clone, Debug)]
pub(super) struct Detector {
    config: Anomaly,
    gain: i32,
    steps: i32,
    mean: i32,
    hold: i32,
    low: i32,
    high: i32,
    wins: Vec<i32>,
    bins: [i32; BINS],
}

/// About 8 log2(x).
fn lg(x: i32) -> i32 {
    x.checked_ilog2().map_or(0, |octave| 8 * octave as i32 + ((x << 3 >> octave) & 7))
}

fn halve(counts: &mut [i32]) {
    counts.iter_mut().for_each(|count| *count /= 2);
}

impl Detector {
    pub fn new(config: Anomaly, pooler: &Pooler) -> Self {
        let (gain, wins) = (1024 / pooler.active as i32, vec![0; pooler.columns]);
        Self {
            config,
            gain,
            steps: 0,
            mean: 0,
            hold: 0,
            low: 0xffff,
            high: 0,
            wins,
            bins: [0; BINS],
        }
    }

    /// Judges `output.columns` and the first field's value, in a step that is no gap.
    pub fn step(&mut self, value: u16, learns: bool, output: &mut Output) {
        self.steps += i32::from(learns);
        let bursting = output.columns.iter().filter(|active| active.bursting);
        let rarity = |column: u16| (lg(self.steps) - lg(self.wins[usize::from(column)] + 1)).max(0);
        let surprise: i32 = bursting.map(|active| rarity(active.column).pow(2) >> 6).sum();
        self.mean += (surprise * self.gain - self.mean) >> self.config.smoothing_shift;
        output.level = if self.steps > WARM_UP_STEPS { self.level(learns) } else { 0 };
        if learns {
            output.columns.iter().for_each(|active| self.wins[usize::from(active.column)] += 1);
            if self.steps == HALVING_STEPS {
                self.steps /= 2;
                halve(&mut self.wins);
            }
        }
        output.out_of_range = self.config.range_rule && self.is_out_of_range(value.into(), learns);
        let is_event = output.out_of_range || output.level >= self.config.level_in_force();
        output.alarm = is_event && self.hold == 0;
        self.hold = if is_event { self.config.hold_off as i32 } else { (self.hold - 1).max(0) };
    }

    fn total(&self) -> i32 {
        self.bins.iter().sum()
    }

    fn level(&mut self, learns: bool) -> u8 {
        let bin = (lg(self.mean + 16384) - 112) as usize;
        let as_high: i32 = self.bins[bin..].iter().sum();
        let level = (lg(self.total() + 1) - lg(as_high + 1) - 32).clamp(0, 63);
        self.bins[bin] += i32::from(learns);
        if self.total() == HALVING_TOTAL {
            halve(&mut self.bins);
        }
        level as u8
    }

    fn is_out_of_range(&mut self, value: i32, learns: bool) -> bool {
        let (span, excess) = (self.high - self.low, (value - self.high).max(self.low - value));
        if learns {
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
        span > 0 && self.config.range_divisor as i32 * excess > span
    }

    pub fn write(&self, tables: &mut Vec<Table>) {
        let state = [self.steps, self.mean, self.total(), self.hold, self.low, self.high];
        tables.extend([
            Table::of("anomaly.state", state.len(), &state),
            Table::of("anomaly.wins", 1, &self.wins),
            Table::of("anomaly.bins", 1, &self.bins),
        ]);
    }

    pub fn read(&mut self, reader: &mut TableReader) -> Result<()> {
        let [steps, total] = [HALVING_STEPS, HALVING_TOTAL].map(|limit| limit as usize - 1);
        let largest = [steps, MAX_MEAN, total, self.config.hold_off as usize, 0xffff, 0xffff];
        let total;
        [self.steps, self.mean, total, self.hold, self.low, self.high] =
            reader.take_record("anomaly.state", largest)?;
        self.wins = reader.take("anomaly.wins", self.wins.len(), 1, 0..=self.steps)?.to_vec();
        self.bins.copy_from_slice(reader.take("anomaly.bins", BINS, 1, 0..=total)?);
        ensure!(self.total() == total, "table anomaly.bins does not add up to its total, {total}");
        Ok(())
    }
}
