//! A level's output: for each window, the cost of each temporal group.

use fearless_simd::{Simd, dispatch};
use htm_config::{Distance, Level};

use super::column_memory::ColumnMemory;
use super::{arg_max, arg_min};
use crate::lanes::{LANES, Width};
use crate::normalizer::normalize;

/// The beliefs of one image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Beliefs {
    /// The cost of each group, window after window. A probability's cost is its complement.
    pub costs: Vec<u8>,
    /// The nearest group of each window.
    pub winners: Vec<u8>,
}

impl Beliefs {
    /// Those of some of the windows.
    pub(super) fn of(&self, windows: &[usize]) -> Self {
        let groups = self.costs.len() / self.winners.len();
        let costs: Vec<_> = windows.iter().map(|at| &self.costs[at * groups..][..groups]).collect();
        Self {
            costs: costs.concat(),
            winners: windows.iter().map(|&at| self.winners[at]).collect(),
        }
    }

    /// Appends a window, given each remembered column's group, and its distance plus penalty.
    pub(super) fn push_costs(&mut self, level: &Level, columns: impl Iterator<Item = (u8, u32)>) {
        let mut distances = [u32::MAX; 1 << u8::BITS];
        for (group, distance) in columns {
            distances[usize::from(group)] = distance.min(distances[usize::from(group)]);
        }
        let distances = &distances[..level.groups.count];
        let winner = arg_min(distances.iter().enumerate()).expect("there is a group");
        let (least, most) = (distances[winner], max_cost(level));
        self.winners.push(winner as u8);
        self.costs.extend(distances.iter().map(|&distance| match distance {
            u32::MAX => most,
            _ => ((distance - least) >> level.belief.shift).min(most.into()) as u8,
        }));
    }

    /// Appends a window, given its [`group_activations`].
    pub(super) fn push_probabilities(&mut self, level: &Level, sums: &[i64], normalizer_bits: u32) {
        self.winners.push(arg_max(sums.iter().enumerate()).expect("there is a group") as u8);
        let shares = normalize(sums, normalizer_bits).unwrap_or_else(|| vec![0; sums.len()]);
        let dropped = normalizer_bits - level.belief.bits;
        self.costs.extend(shares.iter().map(|share| max_cost(level) - (share >> dropped) as u8));
    }
}

/// For each group, the sum over the columns of Gaussian activation times PCG weight.
/// `weights` has a row for each of `distances`, with an entry for each group.
pub fn group_activations(
    level: &Level,
    gaussian: &[u16],
    distances: &[u32],
    weights: &[u8],
) -> Vec<i64> {
    let mut sums = vec![0i64; level.groups.count];
    dispatch!(fearless_simd::Level::new(), _simd => {
        for (distance, row) in distances.iter().zip(weights.chunks_exact(level.groups.count)) {
            let Some(&y) = gaussian.get((distance >> level.belief.shift) as usize) else { continue };
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum = sum.wrapping_add((u32::from(y) * u32::from(weight)).into());
            }
        }
    });
    sums
}

/// The largest cost.
pub fn max_cost(level: &Level) -> u8 {
    u8::MAX >> (8 - level.belief.bits)
}

/// The cost beliefs of `windows`, whose elements come window after window.
/// `group_of` and `penalties` have an entry for each column of `memory`.
pub fn beliefs(
    level: &Level,
    memory: &ColumnMemory,
    group_of: &[u8],
    penalties: &[u32],
    windows: &[i16],
) -> Beliefs {
    if level.distance == Distance::Squared {
        let mut beliefs = Beliefs::default();
        for window in windows.chunks_exact(level.elements()) {
            let columns = memory.distances(window).into_iter().zip(group_of).zip(penalties);
            beliefs.push_costs(level, columns.map(|((d, &group), penalty)| (group, d + penalty)));
        }
        return beliefs;
    }
    let count = windows.len() / level.elements();
    let costs = vec![max_cost(level); count * level.groups.count];
    let mut beliefs = Beliefs { costs, winners: vec![0; count] };
    let node = Node { level, memory, group_of, penalties };
    match penalties.iter().max().map(|penalty| penalty + memory.coding().max_distance()) {
        None => {}
        Some(furthest) if furthest < u16::MAX.into() => node.fill::<u16>(windows, &mut beliefs),
        Some(_) => node.fill::<u32>(windows, &mut beliefs),
    }
    beliefs
}

/// A node with at least one column.
struct Node<'a> {
    level: &'a Level,
    memory: &'a ColumnMemory,
    group_of: &'a [u8],
    penalties: &'a [u32],
}

impl Node<'_> {
    /// `W` holds any distance plus penalty, and its largest value marks a group with no columns.
    fn fill<W: Width>(&self, windows: &[i16], beliefs: &mut Beliefs) {
        let costs = beliefs.costs.chunks_mut(LANES * self.level.groups.count);
        let outputs = costs.zip(beliefs.winners.chunks_mut(LANES));
        for (windows, (costs, winners)) in
            windows.chunks(LANES * self.level.elements()).zip(outputs)
        {
            dispatch!(fearless_simd::Level::new(), simd => {
                self.quantise::<W>(&self.group_distances(simd, windows), costs, winners);
            });
        }
    }

    /// For each group, its least distance plus penalty from each of up to 64 windows.
    #[inline(always)]
    fn group_distances<S: Simd, W: Width>(&self, simd: S, windows: &[i16]) -> Vec<[W; LANES]> {
        let block = self.memory.coding().block::<S, W>(simd, windows);
        let mut least = vec![[W::MAX; LANES]; self.level.groups.count];
        let columns = self.memory.patterns().iter().zip(self.group_of).zip(self.penalties);
        for ((column, &group), &penalty) in columns {
            let distances = block.distances(simd, column);
            for (least, &distance) in least[usize::from(group)].iter_mut().zip(&distances) {
                *least = distance.plus(W::wrap(penalty)).min(*least);
            }
        }
        least
    }

    #[inline(always)]
    fn quantise<W: Width>(&self, distances: &[[W; LANES]], costs: &mut [u8], winners: &mut [u8]) {
        // With the group in the low byte, one minimum finds the winner and settles ties.
        let mut best = [u32::MAX; LANES];
        for (group, distances) in distances.iter().enumerate() {
            for (best, &distance) in best.iter_mut().zip(distances) {
                *best = (distance.into() << 8 | group as u32).min(*best);
            }
        }
        for (winner, &best) in winners.iter_mut().zip(&best) {
            *winner = best as u8;
        }
        let (shift, max_cost) = (self.level.belief.shift, u32::from(max_cost(self.level)));
        let groups = distances.iter().enumerate();
        for (group, of_group) in groups.filter(|(_, lanes)| lanes[0] != W::MAX) {
            let mut lanes = [0; LANES];
            for ((cost, &distance), best) in lanes.iter_mut().zip(of_group).zip(&best) {
                *cost = (distance.into().wrapping_sub(best >> 8) >> shift).min(max_cost);
            }
            for (window, &cost) in lanes[..winners.len()].iter().enumerate() {
                costs[window * distances.len() + group] = cost as u8;
            }
        }
    }
}
