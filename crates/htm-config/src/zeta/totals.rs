//! The limits on a whole core, which bound the time and memory that building or running it takes.

use anyhow::Result;

use crate::problems::Problems;
use crate::rules::check_total;
use crate::{BeliefFormat, Level, Nodes, TamLayout, TopKind, ZetaConfig};

const MOST_WINDOWS: usize = 4096;
const MOST_NODES: usize = 256;
/// At four bytes each, they fit a model file.
const MOST_STATE: u64 = 60_000_000;

/// The geometry is already known to make sense.
pub(super) fn check(config: &ZetaConfig) -> Result<()> {
    let mut problems = Problems::default();
    for index in 0..config.levels.len() {
        check_level(config, index, &mut problems);
    }
    check_top(config, &mut problems);
    check_state(config, &mut problems);
    problems.into_result()
}

fn check_level(config: &ZetaConfig, index: usize, problems: &mut Problems) {
    let level = &config.levels[index];
    let [stride, groups, columns, parallel] =
        ["window.stride", "groups.count", "columns.capacity", "parallel_columns"]
            .map(|key| format!("levels.{index}.{key}"));
    let windows = (config.positions(index), "windows");
    let most = if level.nodes == Nodes::Shared { MOST_WINDOWS } else { MOST_NODES };
    if windows.0 > most {
        let advice = format!("raise it to give at most {most}");
        problems.add(&stride, format!("it gives {} windows; {advice}", windows.0));
    }
    let (nodes, elements) = ((config.nodes(index), "nodes"), (level.elements(), "elements"));
    let groups = (level.groups.count, groups.as_str());
    let columns = (level.columns.capacity, columns.as_str());
    let parallel = (level.parallel_columns, parallel.as_str());
    limit("difference lanes", &[parallel, elements, nodes], 1 << 16, problems);
    limit("group comparisons", &[parallel, groups, nodes], 1 << 18, problems);
    limit("differences an image", &[columns, windows, elements], 1 << 30, problems);
    limit("beliefs", &[groups, windows], 1 << 17, problems);
    limit("stored elements", &[columns, elements, nodes], 1 << 22, problems);
    if index > 0 {
        let below = (config.levels[index - 1].groups.count, "groups below");
        let name = format!("levels.{}.groups.count", index - 1);
        limit("beliefs of children", &[(below.0, &name), windows, elements], 1 << 18, problems);
        limit("look-up inputs", &[parallel, elements, nodes, below], 1 << 20, problems);
    }
    if level.belief.format == BeliefFormat::Probability {
        limit("PCG weights", &[columns, groups, nodes], 1 << 22, problems);
    }
}

fn check_top(config: &ZetaConfig, problems: &mut Problems) {
    let top = &config.top;
    let (windows, classes) = ((config.windows(), "windows"), (config.classes, "classes"));
    let groups = format!("levels.{}.groups.count", config.levels.len() - 1);
    let groups = (config.last_level().groups.count, groups.as_str());
    let columns = (top.capacity, "top.capacity");
    let matches = (top.parallel_matches, "top.parallel_matches");
    match top.kind {
        TopKind::Columns => {
            let scores = (top.parallel_scores, "top.parallel_scores");
            limit("stored group indices", &[columns, windows], 1 << 24, problems);
            limit("look-ups", &[matches, windows], 1 << 14, problems);
            limit("look-up inputs", &[matches, windows, groups], 1 << 20, problems);
            limit("multipliers", &[scores, classes], 1 << 14, problems);
        }
        TopKind::Linear => {
            let parallel = (top.parallel_groups, "top.parallel_groups");
            limit("weights", &[groups, windows, classes], 1 << 24, problems);
            limit("multipliers", &[parallel, classes], 1 << 14, problems);
        }
        TopKind::Nearest => {
            limit("beliefs in a top column", &[groups, windows], 1 << 14, problems);
            limit("stored beliefs", &[columns, windows, groups], 1 << 24, problems);
            limit("difference lanes", &[matches, windows, groups], 1 << 16, problems);
        }
    }
}

/// The numbers in the tables that can grow large, with every memory full.
fn check_state(config: &ZetaConfig, problems: &mut Problems) {
    let of_level = |(index, level): (usize, &Level)| {
        let columns = level.columns.capacity;
        let tam = if level.tam.layout == TamLayout::Square { columns } else { columns / 2 };
        let weights =
            if level.belief.format == BeliefFormat::Cost { 0 } else { level.groups.count };
        config.nodes(index) as u64 * (columns * (2 * level.elements() + tam + weights + 4)) as u64
    };
    let pattern = match config.top.kind {
        TopKind::Columns => config.windows(),
        TopKind::Linear => 0,
        TopKind::Nearest => config.windows() * config.last_level().groups.count,
    };
    let top = config.top_capacity() as u64 * (pattern + config.classes) as u64;
    let total = top + config.levels.iter().enumerate().map(of_level).sum::<u64>();
    if total > MOST_STATE {
        let advice = format!("the limit is {MOST_STATE}; lower a columns.capacity");
        problems
            .add("levels", format!("the learned state has up to {total} numbers, and {advice}"));
    }
}

/// A lone node is no factor worth naming.
fn limit(what: &str, factors: &[(usize, &str)], most: u64, problems: &mut Problems) {
    let named: Vec<_> = factors.iter().copied().filter(|&factor| factor != (1, "nodes")).collect();
    check_total(what, &named, most, problems);
}
