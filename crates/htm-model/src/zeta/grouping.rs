//! Greedy temporal grouping: columns that follow each other end up in one group.

use htm_config::Groups;

use super::arg_max;
use super::tam::Tam;

/// A partition of the columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// The group of each column.
    pub group_of: Vec<u8>,
    /// The groups that have a column.
    pub groups: usize,
    /// The columns that no group grew into, and that joined a neighbour instead.
    pub leftovers: usize,
}

/// Partitions the columns of `tam`.
pub fn group(tam: &Tam, config: &Groups) -> Grouping {
    let columns = 0..tam.columns();
    let row = |a: usize| columns.clone().map(move |b| u32::from(tam.get(a, b)));
    let row_sums: Vec<u32> = columns.clone().map(|column| row(column).sum()).collect();
    let mut grown = vec![None; columns.len()];
    let mut groups = 0;
    while groups < config.count
        && let Some(mut member) = best_free(&grown, &row_sums)
    {
        let mut links = vec![0; columns.len()];
        for _ in 0..config.max_size {
            grown[member] = Some(groups as u8);
            links.iter_mut().zip(row(member)).for_each(|(link, count)| *link += count);
            match best_free(&grown, &links) {
                Some(next) if links[next] > 0 => member = next,
                _ => break,
            }
        }
        groups += 1;
    }

    let neighbours_group = |leftover| {
        let grouped = row(leftover).enumerate().filter(|&(other, _)| grown[other].is_some());
        grown[arg_max(grouped)?]
    };
    let group_of = columns.clone().map(|column| {
        grown[column].or_else(|| neighbours_group(column)).expect("the first seed is grouped")
    });
    let leftovers = grown.iter().filter(|group| group.is_none()).count();
    Grouping { group_of: group_of.collect(), groups, leftovers }
}

fn best_free(grown: &[Option<u8>], merits: &[u32]) -> Option<usize> {
    arg_max(merits.iter().enumerate().filter(|&(column, _)| grown[column].is_none()))
}
