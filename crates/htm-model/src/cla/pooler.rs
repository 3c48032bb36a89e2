//! The spatial pooler: input bits in, active columns out.

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use htm_config::cla;

use super::boost::Duties;
use super::inhibition::{inhibit_locally, strongest};
use super::random::Random;
use crate::Table;
use crate::lanes::{LANES, Row};
use crate::table::TableReader;

pub(super) const MAX_PERMANENCE: u8 = 15;
const CONNECTED: u8 = 8;
const TRACE_FRACTION_BITS: u32 = 12;

#[derive(Clone, Debug)]
pub(super) struct Pooler {
    config: cla::Pooler,
    input_bits: usize,
    /// Synapses in a column.
    synapses: usize,
    pub random: Random,
    choices: Vec<u8>,
    permanences: Vec<u8>,
    /// The synapses turned round: for each 64 columns and each input, 1 where they are connected.
    listeners: Vec<Row>,
    duties: Option<Duties>,
    /// Empty without `persistence`.
    traces: Vec<i32>,
    strengths: Vec<u32>,
    simd: Level,
}

impl Pooler {
    pub fn new(config: cla::Pooler, input_bits: usize, mut random: Random) -> Self {
        let synapses = input_bits.div_ceil(2);
        let mut bytes = Vec::new();
        for _ in 0..config.columns {
            let draws = std::iter::repeat_with(|| random.draw());
            bytes.extend(draws.flat_map(u32::to_le_bytes).take(synapses));
        }
        let mut pooler = Self {
            config,
            input_bits,
            synapses,
            random,
            choices: bytes.iter().map(|byte| byte >> 4 & 1).collect(),
            permanences: bytes.iter().map(|byte| byte & MAX_PERMANENCE).collect(),
            listeners: vec![Row::ZERO; config.columns.div_ceil(LANES) * 2 * synapses],
            duties: config.boost.map(|boost| Duties::new(boost, config.columns)),
            traces: vec![0; if config.persistence > 0 { config.columns } else { 0 }],
            strengths: vec![0; config.columns.next_multiple_of(LANES)],
            simd: Level::new(),
        };
        pooler.connect_all();
        pooler
    }

    fn connect_all(&mut self) {
        self.listeners.fill(Row::ZERO);
        for column in 0..self.config.columns {
            (0..self.synapses).for_each(|synapse| self.connect(column, synapse));
        }
    }

    fn connect(&mut self, column: usize, synapse: usize) {
        let row = column / LANES * 2 * self.synapses + self.input(column, synapse);
        self.listeners[row].0[column % LANES] = self.is_connected(column, synapse).into();
    }

    fn input(&self, column: usize, synapse: usize) -> usize {
        2 * synapse + usize::from(self.choices[column * self.synapses + synapse])
    }

    fn is_connected(&self, column: usize, synapse: usize) -> bool {
        self.permanences[column * self.synapses + synapse] >= CONNECTED
    }

    /// Lists the active columns for these set inputs, in rank order.
    pub fn activate(
        &mut self,
        set: &[usize],
        predicted: impl Iterator<Item = usize>,
        reset: bool,
        active: &mut Vec<u16>,
    ) {
        let mut assisted = Vec::new();
        if self.config.assist > 0 {
            assisted.extend(predicted);
            assisted.sort_unstable();
            assisted.dedup();
        }
        if reset {
            self.traces.fill(0);
        }
        dispatch!(self.simd, _simd => self.compete(set, &assisted, active));
    }

    #[inline(always)]
    fn compete(&mut self, set: &[usize], assisted: &[usize], active: &mut Vec<u16>) {
        let blocks = self.listeners.chunks(2 * self.synapses);
        for (overlaps, rows) in self.strengths.as_chunks_mut::<LANES>().0.iter_mut().zip(blocks) {
            *overlaps = [0; LANES];
            for inputs in set.chunks(u8::MAX.into()) {
                let mut sums = [0u8; LANES];
                for &input in inputs {
                    let row = &rows[input].0;
                    (0..LANES).for_each(|lane| sums[lane] = sums[lane].wrapping_add(row[lane]));
                }
                for (overlap, sum) in overlaps.iter_mut().zip(sums) {
                    *overlap = overlap.wrapping_add(sum.into());
                }
            }
        }
        let strengths = &mut self.strengths[..self.config.columns];
        let least = self.config.min_overlap as u32;
        strengths.iter_mut().for_each(|it| *it = if *it < least { 0 } else { *it });
        for &column in assisted {
            strengths[column] += if strengths[column] > 0 { self.config.assist } else { 0 };
        }
        for (strength, trace) in strengths.iter_mut().zip(&mut self.traces) {
            let target = (*strength << TRACE_FRACTION_BITS) as i32;
            *trace += (target - *trace) >> self.config.persistence;
            *strength = *trace as u32;
        }
        if let Some(duties) = &self.duties {
            duties.boost(strengths);
        }
        if let Some(local) = self.config.local {
            inhibit_locally(local, strengths);
        }
        strongest(strengths, self.config.active, active);
    }

    /// The input that these columns stand for, if the config asks for it.
    pub fn reconstruct(&self, columns: &[u16]) -> Option<Vec<bool>> {
        if !self.config.reconstruct {
            return None;
        }
        let mut votes = vec![0; 2 * self.synapses];
        for column in columns.iter().map(|&column| usize::from(column)) {
            for synapse in 0..self.synapses {
                let vote = if self.is_connected(column, synapse) { 1 } else { -1 };
                votes[self.input(column, synapse)] += vote;
            }
        }
        Some(votes[..self.input_bits].iter().map(|&sum| sum > 0).collect())
    }

    pub fn learn(&mut self, set: &[usize], active: &[u16]) {
        if self.config.learning {
            let mut is_set = vec![false; 2 * self.synapses];
            set.iter().for_each(|&input| is_set[input] = true);
            active.iter().for_each(|&column| self.adapt(column.into(), &is_set));
        }
        if let Some(duties) = &mut self.duties {
            duties.count(active);
        }
    }

    fn adapt(&mut self, column: usize, is_set: &[bool]) {
        let (config, draw) = (self.config, self.random.draw());
        let by_chance =
            |bits: u32, shift, step| if bits.trailing_zeros() >= shift { step } else { 0 };
        let gain = by_chance(draw, config.raise_shift, config.increment);
        let loss = by_chance(draw >> 16, config.lower_shift, config.decrement);
        if gain == 0 && loss == 0 {
            return;
        }
        for synapse in 0..self.synapses {
            let is_set = is_set[self.input(column, synapse)];
            let permanence = &mut self.permanences[column * self.synapses + synapse];
            let old = *permanence;
            *permanence =
                if is_set { MAX_PERMANENCE.min(old + gain) } else { old.saturating_sub(loss) };
            if (old >= CONNECTED) != (*permanence >= CONNECTED) {
                self.connect(column, synapse);
            }
        }
    }

    pub fn write(&self, prefix: &str, tables: &mut Vec<Table>) {
        for (name, values) in [("choices", &self.choices), ("proximal", &self.permanences)] {
            tables.push(Table::of(&format!("{prefix}.{name}"), self.synapses, values));
        }
        if self.config.persistence > 0 {
            tables.push(Table::of(&format!("{prefix}.traces"), 1, &self.traces));
        }
        if let Some(duties) = &self.duties {
            duties.write(prefix, tables);
        }
    }

    pub fn read(&mut self, prefix: &str, reader: &mut TableReader) -> Result<()> {
        let (rows, fields) = (self.config.columns, self.synapses);
        self.choices = reader.take_as(&format!("{prefix}.choices"), rows, fields, 1)?;
        self.permanences =
            reader.take_as(&format!("{prefix}.proximal"), rows, fields, MAX_PERMANENCE)?;
        self.connect_all();
        if self.config.persistence > 0 {
            let most = (fields as i32 + self.config.assist as i32) << TRACE_FRACTION_BITS;
            self.traces = reader.take(&format!("{prefix}.traces"), rows, 1, 0..=most)?.to_vec();
        }
        self.duties.as_mut().map_or(Ok(()), |duties| duties.read(prefix, reader))
    }
}
