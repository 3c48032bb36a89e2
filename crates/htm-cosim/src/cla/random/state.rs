//! Legal states that a stream would take long to reach: full pools, counters about to halve.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use htm_config::ClaConfig;
use htm_config::cla::Layer;
use htm_model::{ClaModel, Table};
use rand::Rng;
use rand::seq::index::sample;

use crate::random::Draw;

const MOST_STEPS: i32 = 32767;
const MOST_TOTAL: i32 = 4095;
const MOST_MEAN: i32 = 225 * 1024;
const BURST: i32 = 1;

/// What several tables of a layer must agree on.
struct Outline {
    uses: Vec<i32>,
    active: Vec<[i32; 3]>,
    duty_clock: i32,
}

impl Outline {
    fn new(random: &mut impl Rng, layer: &Layer) -> Self {
        let least = if random.random() { layer.memory.segments } else { 0 };
        let count = random.edgy(least..=layer.memory.segments);
        Self {
            uses: random.numbers(0..=3, count),
            active: active_columns(random, layer),
            duty_clock: near_the_end(random, period(layer) - 1),
        }
    }
}

/// The layer that a table belongs to, and its name there. Other tables get 0 and their full name.
fn locate(table: &str) -> (usize, &str) {
    let within_layer = || {
        let (index, name) = table.strip_prefix("layer")?.split_once('.')?;
        Some((index.parse().ok()?, name))
    };
    within_layer().unwrap_or((0, table))
}

/// A core with any legal numbers in its tables.
pub(super) fn state(random: &mut impl Rng, config: &ClaConfig) -> Result<ClaModel> {
    let last_row = config.value_ring_rows() as i32 - 1;
    let outlines: Vec<_> = config.layers.iter().map(|layer| Outline::new(random, layer)).collect();
    let steps =
        if random.one_in(8) { random.edgy(56..=66) } else { near_the_end(random, MOST_STEPS) };
    let total = near_the_end(random, MOST_TOTAL);

    let mut tables = ClaModel::new(config)?.tables();
    for Table { name, fields, values } in &mut tables {
        let length = values.len();
        let (index, short_name) = locate(name);
        let (layer, Outline { uses, active, duty_clock }) =
            (&config.layers[index], &outlines[index]);
        let count = uses.len();
        *values = match short_name {
            "clock" => vec![random.edgy(0..=last_row), random.edgy(0..=last_row), 1],
            "history.columns" | "history" => {
                let steps = 0..config.column_ring_rows();
                steps.flat_map(|_| active_columns(random, layer)).flatten().collect()
            }
            "random" => (0..length).map(|_| random.edgy(1..=0xffff)).collect(),
            "duty_clock" => vec![*duty_clock],
            "duties" => {
                let most = period(layer) - 1 + duty_clock;
                let most = random.pick(&[most.min(6), most]);
                random.numbers(0..=most, length)
            }
            "active" => active.concat(),
            "active_cells" => {
                active.iter().flat_map(|&column| active_cells(random, layer, column)).collect()
            }
            "pool" => {
                vec![count as i32, uses.iter().filter(|&&uses| uses > 0).count() as i32]
            }
            "uses" => uses.clone(),
            "gate" => {
                let patience = config.gate.map_or(0, |gate| gate.patience as i32);
                vec![random.edgy(0..=0xffff), random.edgy(0..=patience)]
            }
            "anomaly.state" => {
                let mean = random.edgy(0..=MOST_MEAN) >> random.pick(&[0, 4]);
                let hold = random.edgy(0..=config.anomaly.hold_off as i32);
                let (low, high) = (random.edgy(0..=0xffff), random.edgy(0..=0xffff));
                vec![steps, mean, total, hold, low, high]
            }
            "anomaly.wins" => {
                (0..length).map(|_| random.edgy(0..=steps) >> random.edgy(0..=14)).collect()
            }
            "anomaly.bins" => shares(random, total, length),
            _ => {
                let Some(legal) = free_range(config, name) else {
                    bail!("no table {name} is known")
                };
                // The pool's tables are empty at power-up.
                random.numbers(legal, if length == 0 { count * *fields } else { length })
            }
        };
    }
    ClaModel::from_tables(config, &tables)
}

/// What a table may hold, if none of its numbers depends on another.
pub(super) fn free_range(config: &ClaConfig, table: &str) -> Option<RangeInclusive<i32>> {
    let (index, _) = locate(table);
    let layer = &config.layers[index];
    let signed = |most: i32| -most..=most;
    Some(match table.split_once('.')? {
        ("history", "values") => 0..=0xffff,
        (_, "missing" | "choices" | "lost") => 0..=1,
        (_, "proximal" | "distal") => 0..=15,
        (_, "traces") => {
            let synapses = config.layer_input_bits(index).div_ceil(2) as i32;
            0..=(synapses + layer.pooler.assist as i32) << 12
        }
        (_, "pointers") => 0..=layer.memory.cells as i32 - 1,
        (_, "owners" | "sources") => 0..=layer.total_cells() as i32 - 1,
        ("predictor", _) => signed(config.predictor.as_ref()?.max_weight()),
        ("classifier", _) => signed(config.classifier?.max_weight()),
        _ => return None,
    })
}

fn period(layer: &Layer) -> i32 {
    layer.pooler.boost.map_or(1, |boost| boost.period as i32)
}

/// A counter that will often wrap within the next few steps.
fn near_the_end(random: &mut impl Rng, last: i32) -> i32 {
    let first = if random.random() { (last - 8).max(0) } else { 0 };
    random.edgy(first..=last)
}

/// The rows of one step: state, column and winner.
fn active_columns(random: &mut impl Rng, Layer { pooler, memory, .. }: &Layer) -> Vec<[i32; 3]> {
    let count = if random.random() { pooler.active } else { random.edgy(0..=pooler.active) };
    let columns = sample(random, pooler.columns, count).into_iter();
    let row = |column| {
        [random.random_range(1..=2), column as i32, random.edgy(1..=memory.cells as i32) - 1]
    };
    let mut rows: Vec<_> = columns.map(row).collect();
    rows.resize(pooler.active, [0; 3]);
    rows
}

/// The winner of a predicted column is its lowest active cell.
fn active_cells(random: &mut impl Rng, layer: &Layer, [state, _, winner]: [i32; 3]) -> Vec<i32> {
    let is_active = |cell| match state {
        0 => false,
        BURST => true,
        _ => cell == winner || cell > winner && random.random(),
    };
    (0..layer.memory.cells as i32).map(is_active).map(i32::from).collect()
}

/// Numbers that add up to `total`, most of it in the first, as a histogram of surprise has it.
fn shares(random: &mut impl Rng, total: i32, count: usize) -> Vec<i32> {
    let (mut shares, mut left) = (vec![0; count], total);
    for share in &mut shares {
        *share = if random.one_in(3) { random.edgy(0..=left) } else { 0 };
        left -= *share;
    }
    shares[random.edgy(0..=count - 1)] += left;
    shares
}
