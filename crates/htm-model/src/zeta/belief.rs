//! A level's output: for each window, the cost of each temporal group.

use fearless_simd::{Simd, dispatch};
use htm_config::Level;

use super::column_memory::ColumnMemory;
use super::distance::Pattern;
use crate::lanes::LANES;

/// The distance of a group with no columns: further than any other by more than a belief can say.
const EMPTY: u32 = u32::MAX;

/// The beliefs of one image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Beliefs {
    /// The cost of each group, window after window.
    pub costs: Vec<u8>,
    /// The nearest group of each window.
    pub winners: Vec<u8>,
}

/// The largest cost.
pub fn max_cost(level: &Level) -> u8 {
    u8::MAX >> (8 - level.belief.bits)
}

/// The beliefs of `windows`, whose elements come window after window.
/// `group_of` and `penalties` have an entry for each column of `memory`.
pub fn beliefs(
    level: &Level,
    memory: &ColumnMemory,
    group_of: &[u8],
    penalties: &[u32],
    windows: &[i16],
) -> Beliefs {
    let (elements, groups) = (level.elements(), level.groups.count);
    let count = windows.len() / elements;
    let mut costs = vec![max_cost(level); count * groups];
    let mut winners = vec![0; count];
    if memory.count() > 0 {
        let mut distances = vec![[EMPTY; LANES]; groups];
        let outputs = costs.chunks_mut(LANES * groups).zip(winners.chunks_mut(LANES));
        for (windows, (costs, winners)) in windows.chunks(LANES * elements).zip(outputs) {
            dispatch!(fearless_simd::Level::new(), simd => {
                group_distances(simd, memory, group_of, penalties, windows, &mut distances);
                quantise(level, &distances, costs, winners);
            });
        }
    }
    Beliefs { costs, winners }
}

/// For each group, its least distance plus penalty from each of up to 64 windows.
#[inline(always)]
fn group_distances<S: Simd>(
    simd: S,
    memory: &ColumnMemory,
    group_of: &[u8],
    penalties: &[u32],
    windows: &[i16],
    least: &mut [[u32; LANES]],
) {
    let coding = memory.coding();
    let (mut block, mut pattern) = (coding.empty_block(), Pattern::default());
    for (lane, window) in windows.chunks_exact(coding.elements()).enumerate() {
        coding.encode(window, &mut pattern);
        block.set(lane, &pattern);
    }
    least.fill([EMPTY; LANES]);
    for ((column, &group), &penalty) in memory.patterns().iter().zip(group_of).zip(penalties) {
        let distances = block.distances(simd, column);
        for (least, distance) in least[usize::from(group)].iter_mut().zip(&distances) {
            *least = distance.wrapping_add(penalty).min(*least);
        }
    }
}

#[inline(always)]
fn quantise(level: &Level, distances: &[[u32; LANES]], costs: &mut [u8], winners: &mut [u8]) {
    // With the group in the low byte, one minimum finds the winner and settles ties.
    let mut best = [u32::MAX; LANES];
    for (group, distances) in distances.iter().enumerate() {
        for (best, distance) in best.iter_mut().zip(distances) {
            *best = (distance << 8 | group as u32).min(*best);
        }
    }
    for (winner, &best) in winners.iter_mut().zip(&best) {
        *winner = best as u8;
    }
    let (shift, max_cost) = (level.belief.shift, u32::from(max_cost(level)));
    for (group, of_group) in distances.iter().enumerate() {
        let mut lanes = [0; LANES];
        for ((cost, distance), best) in lanes.iter_mut().zip(of_group).zip(&best) {
            *cost = (distance.wrapping_sub(best >> 8) >> shift).min(max_cost);
        }
        for (window, &cost) in lanes[..winners.len()].iter().enumerate() {
            costs[window * distances.len() + group] = cost as u8;
        }
    }
}
