//! The rules of a zeta config that relate keys to each other, and the limits on its total size.

use anyhow::Result;

use crate::problems::Problems;
use crate::rules::{at_most, check_even, check_name, check_total};
use crate::{Filter, Level, TopKind, ZetaConfig};

/// Every key is already within its own range.
pub(crate) fn check(config: &ZetaConfig) -> Result<()> {
    let mut problems = Problems::default();
    check_name(&config.name, &mut problems);
    check_even("bus.result_bytes_per_beat", config.bus.result_bytes_per_beat, &mut problems);
    for (index, level) in config.levels.iter().enumerate() {
        check_level(config, level, &format!("levels.{index}"), &mut problems);
    }
    check_top(config, &mut problems);
    // The totals need a geometry that makes sense.
    problems.into_result()?;
    check_totals(config)
}

fn check_level(config: &ZetaConfig, level: &Level, path: &str, problems: &mut Problems) {
    let window = level.window;
    if level.filter == Filter::Sobel && window.size < 3 {
        let problem = format!("{} is too small; the sobel filter needs at least 3", window.size);
        problems.add(&format!("{path}.window.size"), problem);
    }
    let padded_side = config.image.width.min(config.image.height) + 2 * window.pad;
    let capacity = (level.columns.capacity, "columns.capacity");
    for (key, value, limit) in [
        ("window.pad", window.pad, (window.size - 1, "one less than window.size")),
        ("window.size", window.size, (padded_side, "the image's shorter side with its padding")),
        ("groups.count", level.groups.count, capacity),
        ("groups.max_size", level.groups.max_size, capacity),
        ("groups.min_size", level.groups.min_size, (level.groups.max_size, "groups.max_size")),
        ("parallel_columns", level.parallel_columns, capacity),
    ] {
        at_most(&format!("{path}.{key}"), value, limit, problems);
    }
}

fn check_top(config: &ZetaConfig, problems: &mut Problems) {
    let top = &config.top;
    if top.kind == TopKind::Linear {
        let groups = (config.levels[0].groups.count, "the last level's groups.count");
        return at_most("top.parallel_groups", top.parallel_groups, groups, problems);
    }
    let heaviest = (top.max_weight() as usize, "the largest weight of top.weight_bits");
    at_most("top.first_weight", top.first_weight as usize, heaviest, problems);
    let (matches, scores) = (top.parallel_matches, top.parallel_scores);
    at_most("top.parallel_matches", matches, (top.capacity, "top.capacity"), problems);
    let most = top.capacity.next_multiple_of(matches);
    if !scores.is_multiple_of(matches) || scores > most {
        let rule = format!("a multiple of top.parallel_matches, {matches} to {most}");
        problems.add("top.parallel_scores", format!("{scores} is not legal; use {rule}"));
    }
}

/// Bounds the time and memory that building or running any legal core takes.
fn check_totals(config: &ZetaConfig) -> Result<()> {
    let (level, top) = (&config.levels[0], &config.top);
    let windows = (config.windows(), "windows");
    let elements = (level.elements(), "elements");
    let classes = (config.classes, "classes");
    let groups = (level.groups.count, "levels.0.groups.count");
    let columns = (level.columns.capacity, "levels.0.columns.capacity");
    let parallel_columns = (level.parallel_columns, "levels.0.parallel_columns");
    let top_columns = (top.capacity, "top.capacity");
    let matches = (top.parallel_matches, "top.parallel_matches");
    let scores = (top.parallel_scores, "top.parallel_scores");
    let parallel_groups = (top.parallel_groups, "top.parallel_groups");

    let mut problems = Problems::default();
    if windows.0 > 4096 {
        let problem = format!("it gives {} windows; raise it to give at most 4096", windows.0);
        problems.add("levels.0.window.stride", problem);
    }
    let totals: [(&str, &[_], u64); _] = [
        ("difference lanes", &[parallel_columns, elements], 1 << 16),
        ("group comparisons", &[parallel_columns, groups], 1 << 18),
        ("differences an image", &[columns, windows, elements], 1 << 30),
        ("beliefs", &[groups, windows], 1 << 17),
        ("stored group indices", &[top_columns, windows], 1 << 24),
        ("look-ups", &[matches, windows], 1 << 14),
        ("look-up inputs", &[matches, windows, groups], 1 << 20),
        ("multipliers", &[scores, classes], 1 << 14),
        ("multipliers", &[parallel_groups, classes], 1 << 14),
    ];
    for (what, factors, limit) in totals {
        check_total(what, factors, limit, &mut problems);
    }
    problems.into_result()
}
