//! Whether a table without names has its labels first or last.

use anyhow::{Result, bail};

use super::labels::Labels;
use super::values::Values;
use crate::ReadOptions;

/// How much odder than the other end a label column has to be.
const LEAST_LEAD: f64 = 0.3;

/// What one end column of the table looks like.
struct End {
    text: bool,
    fractional: bool,
    constant: bool,
    /// Constant at the lowest value in the table.
    blank: bool,
    /// How unlike the pixels beside it this column is, from 0 to 1.
    oddness: f64,
}

impl End {
    fn new(
        values: &Values,
        labels: &Labels,
        column: usize,
        neighbours: impl Iterator<Item = usize>,
    ) -> Self {
        let sorted = |column| {
            let mut cells = values.column(column);
            cells.sort_unstable_by(f32::total_cmp);
            cells
        };
        let cells = sorted(column);
        Self {
            text: labels.text_share() > 0.5,
            fractional: cells.iter().any(|cell| cell.fract() != 0.0),
            constant: cells.first() == cells.last(),
            blank: values.weighted().all(|(value, _)| value >= cells[cells.len() - 1]),
            oddness: neighbours
                .map(|other| distribution_gap(&cells, &sorted(other)))
                .fold(1.0, f64::min),
        }
    }

    fn is_label_rather_than(&self, other: &Self, rows: usize) -> bool {
        if self.text || other.text {
            return !other.text;
        }
        if self.fractional {
            return false;
        }
        let lead = self.oddness - other.oddness;
        // Fewer rows need a larger difference to rule out chance.
        let telling = (1.5 / (rows as f64).sqrt()).max(LEAST_LEAD);
        if other.oddness == 0.0 && lead >= LEAST_LEAD {
            true
        } else if self.constant {
            other.fractional && lead > 0.0
        } else {
            other.fractional || lead >= telling || (other.blank && self.oddness >= telling)
        }
    }
}

/// `values` has one column more than an image; `ends` are its first and last as written.
///
/// A corner pixel takes much the same values as the pixels beside and below it. A label does not.
pub(super) fn label_is_first(
    values: &Values,
    ends: &[Labels; 2],
    options: &ReadOptions,
) -> Result<bool> {
    let last = options.pixels();
    let steps = || [1, options.width].into_iter().filter(|&step| step < last);
    let first_end = End::new(values, &ends[0], 0, steps());
    let last_end = End::new(values, &ends[1], last, steps().map(|step| last - step));
    if first_end.is_label_rather_than(&last_end, values.rows()) {
        return Ok(true);
    }
    if last_end.is_label_rather_than(&first_end, values.rows()) {
        return Ok(false);
    }
    bail!(
        "the values do not show whether the first or the last column is the label; pass \
         --label-column first or --label-column last, or add a header that names it \"label\""
    )
}

/// The Kolmogorov-Smirnov distance between two sorted samples of one size.
fn distribution_gap(a: &[f32], b: &[f32]) -> f64 {
    let up_to = |sample: &[f32], value: f32| sample.partition_point(|&cell| cell <= value);
    let gaps = a.iter().chain(b).map(|&value| up_to(a, value).abs_diff(up_to(b, value)));
    gaps.max().unwrap_or(0) as f64 / a.len() as f64
}
