//! Greedy temporal grouping: columns that follow each other end up in one group.

use htm_config::{Groups, Growth};

use super::arg_max;
use super::tam::Tam;

/// A partition of the columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// The group of each column; 0 for a forgotten one.
    pub group_of: Vec<u8>,
    /// The groups that have a column.
    pub groups: usize,
    /// The columns that no group grew into, and that joined a neighbour instead.
    pub leftovers: usize,
}

/// Partitions the columns of `tam`.
pub fn group(tam: &Tam, config: &Groups) -> Grouping {
    group_remembered(tam, config, &vec![false; tam.columns()])
}

/// Partitions the columns of `tam` that are not `forgotten`.
pub fn group_remembered(tam: &Tam, config: &Groups, forgotten: &[bool]) -> Grouping {
    let columns = 0..tam.columns();
    let row_sum = |column| tam.row(column).map(|(_, count)| u32::from(count)).sum();
    let free = forgotten.iter().map(|forgotten| !forgotten).collect();
    let mut grower = Grower { tam, config, sums: columns.clone().map(row_sum).collect(), free };
    let mut grown = vec![None; columns.len()];
    let mut groups = 0;
    while groups < config.count
        && let Some(seed) = grower.best_free(&grower.sums)
    {
        grower.grow(seed).into_iter().for_each(|member| grown[member] = Some(groups as u8));
        groups += 1;
    }

    let first_grown = grown.iter().copied().find_map(|group| group);
    let neighbours_group = |leftover| {
        let grouped = tam.row(leftover).filter(|&(other, _)| grown[other].is_some());
        arg_max(grouped).map_or(first_grown, |neighbour| grown[neighbour])
    };
    let group_of = columns.map(|column| match grower.free[column] {
        true => neighbours_group(column).expect("the first seed is grouped"),
        false => grown[column].unwrap_or(0),
    });
    let leftovers = grower.free.iter().filter(|&&free| free).count();
    Grouping { group_of: group_of.collect(), groups, leftovers }
}

struct Grower<'a> {
    tam: &'a Tam,
    config: &'a Groups,
    sums: Vec<u32>,
    free: Vec<bool>,
}

impl Grower<'_> {
    /// The members of a new group, which are then no longer free.
    fn grow(&mut self, seed: usize) -> Vec<usize> {
        let by_neighbours = self.config.growth == Growth::TopNeighbours;
        let picks = if by_neighbours { self.config.neighbours } else { 1 };
        let (mut members, mut links) = (vec![seed], vec![0; self.free.len()]);
        self.free[seed] = false;
        let mut turn = 0;
        while let Some(&member) = members.get(turn) {
            if by_neighbours {
                links.fill(0);
            }
            self.tam.row(member).for_each(|(other, count)| links[other] += u32::from(count));
            for _ in 0..picks.min(self.config.max_size - members.len()) {
                let Some(next) = self.best_free(&links) else { break };
                let is_likely = !by_neighbours
                    || u64::from(links[next]) << self.config.link_bits >= self.sums[member].into();
                if (links[next] > 0 && is_likely) || members.len() < self.config.min_size {
                    members.push(next);
                    self.free[next] = false;
                }
            }
            turn += 1;
        }
        members
    }

    fn best_free(&self, merits: &[u32]) -> Option<usize> {
        arg_max(merits.iter().enumerate().filter(|&(column, _)| self.free[column]))
    }
}
