//! The rules of a zeta config that relate keys to each other.

use anyhow::Result;

use crate::problems::Problems;
use crate::rules::{at_most, check_even, check_name};
use crate::{BeliefFormat, Filter, Nodes, Scan, TopKind, ZetaConfig};

/// Every key is already within its own range.
pub(crate) fn check(config: &ZetaConfig) -> Result<()> {
    let mut problems = Problems::default();
    check_name(&config.name, &mut problems);
    check_even("bus.result_bytes_per_beat", config.bus.result_bytes_per_beat, &mut problems);
    for index in 0..config.levels.len() {
        // A level's place is known only if the windows below it fit.
        if !check_level(config, index, &mut problems) {
            break;
        }
    }
    check_top(config, &mut problems);
    // The totals need a geometry that makes sense.
    problems.into_result()?;
    super::totals::check(config)
}

/// Returns whether the level's window fits what is below it.
fn check_level(config: &ZetaConfig, index: usize, problems: &mut Problems) -> bool {
    let (level, path) = (&config.levels[index], format!("levels.{index}"));
    if level.scan == Scan::Raster && (index > 0 || level.nodes != Nodes::Shared) {
        let problem = "only a shared first level has the raster scan; use \"zigzag\"";
        problems.add(&format!("{path}.scan"), problem);
    }
    let window = level.window;
    if level.filter == Filter::Sobel && window.size < 3 {
        let problem = format!("{} is too small; the sobel filter needs at least 3", window.size);
        problems.add(&format!("{path}.window.size"), problem);
    }
    let side = match index.checked_sub(1).map(|below| config.grid(below)) {
        Some((rows, columns)) => (rows.min(columns), "the shorter side of the level below"),
        None => (
            config.image.width.min(config.image.height) + 2 * window.pad,
            "the image's shorter side with its padding",
        ),
    };
    if level.belief.format == BeliefFormat::Probability {
        let (bits, most) = (level.belief.bits as usize, config.normalizer.bits as usize);
        at_most(&format!("{path}.belief.bits"), bits, (most, "normalizer.bits"), problems);
    }
    let most_seen = ((1 << level.pcg.seen_bits) - 1, "the largest count of pcg.seen_bits");
    let capacity = (level.columns.capacity, "columns.capacity");
    for (key, value, limit) in [
        ("window.pad", window.pad, (window.size - 1, "one less than window.size")),
        ("window.size", window.size, side),
        ("columns.forget_below", level.columns.forget_below as usize, most_seen),
        ("groups.count", level.groups.count, capacity),
        ("groups.max_size", level.groups.max_size, capacity),
        ("groups.min_size", level.groups.min_size, (level.groups.max_size, "groups.max_size")),
        ("parallel_columns", level.parallel_columns, capacity),
    ] {
        at_most(&format!("{path}.{key}"), value, limit, problems);
    }
    window.size <= side.0
}

fn check_top(config: &ZetaConfig, problems: &mut Problems) {
    let top = &config.top;
    if top.kind != TopKind::Nearest {
        let widest = (12, "more needs a \"nearest\" top");
        at_most("top.weight_bits", top.weight_bits as usize, widest, problems);
    }
    if top.kind == TopKind::Linear {
        let (groups, parallel) = (config.last_level().groups.count, top.parallel_groups);
        if !groups.is_multiple_of(parallel) {
            let rule = format!("a divisor of {groups}, the last level's groups.count");
            problems.add("top.parallel_groups", format!("{parallel} is not legal; use {rule}"));
        }
        return;
    }
    let (matches, scores) = (top.parallel_matches, top.parallel_scores);
    at_most("top.parallel_matches", matches, (top.capacity, "top.capacity"), problems);
    if top.kind == TopKind::Nearest {
        return;
    }
    let heaviest = (top.max_weight() as usize, "the largest weight of top.weight_bits");
    at_most("top.first_weight", top.first_weight as usize, heaviest, problems);
    let most = top.capacity.next_multiple_of(matches);
    if !scores.is_multiple_of(matches) || scores > most {
        let rule = format!("a multiple of top.parallel_matches, {matches} to {most}");
        problems.add("top.parallel_scores", format!("{scores} is not legal; use {rule}"));
    }
}
