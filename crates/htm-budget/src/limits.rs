//! Limits that a design must keep.

use anyhow::{Context, Result, bail, ensure};

use crate::Estimate;

/// Upper limits; `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// Logic and memories.
    pub area_um2: Option<f64>,
    /// All memories.
    pub memory_bits: Option<f64>,
    /// Four-input LUTs.
    pub luts: Option<f64>,
    /// Block RAMs.
    pub block_rams: Option<f64>,
    /// Cycles from one inference to the next.
    pub cycles_per_inference: Option<f64>,
}

impl Limits {
    /// A sentence for each limit that is exceeded. A limit on what the tech does not have, such as
    /// LUTs in a cell library, is an error: it could never fail.
    pub fn exceeded(&self, estimate: &Estimate) -> Result<Vec<String>> {
        let Estimate { budget, cycles } = estimate;
        let count = |count: Option<u64>| count.map(|count| count as f64);
        let figures = [
            ("um2 of area", self.area_um2, budget.area_um2.map(f64::round)),
            ("bits of memory", self.memory_bits, count(Some(budget.memory_bits))),
            ("LUTs", self.luts, count(budget.luts)),
            ("block RAMs", self.block_rams, count(budget.block_rams)),
            ("cycles an inference", self.cycles_per_inference, Some(cycles.cycles_per_inference)),
        ];
        let mut exceeded = Vec::new();
        for (unit, limit, figure) in figures {
            match (limit, figure) {
                (Some(_), None) => bail!(
                    "tech {} does not count {unit}; drop that limit, or choose another --tech",
                    budget.tech
                ),
                (Some(limit), Some(figure)) if figure > limit => {
                    exceeded.push(format!("{figure} {unit}, over the limit of {limit}"));
                }
                _ => {}
            }
        }
        Ok(exceeded)
    }
}

/// Square micrometres from `2.5mm2`, `900um2` or a plain number of them.
pub fn parse_area(text: &str) -> Result<f64> {
    quantity(text, &[("um2", 1.0), ("mm2", 1e6)])
}

/// Bits from `96KB`, `1MB`, `500bytes` or a plain number of them. A KB is 1024 bytes.
pub fn parse_memory(text: &str) -> Result<f64> {
    ensure!(
        !text.ends_with("Kb") && !text.ends_with("Mb"),
        "that could mean bits or bytes; write KB or MB for bytes, or a plain number of bits"
    );
    const KB: f64 = 8192.0;
    let sizes = [("KB", KB), ("KiB", KB), ("MB", 1024.0 * KB), ("MiB", 1024.0 * KB)];
    quantity(text, &[&[("bits", 1.0), ("bytes", 8.0)], &sizes[..]].concat())
}

/// A plain number from 0 up.
pub fn parse_count(text: &str) -> Result<f64> {
    quantity(text, &[])
}

fn quantity(text: &str, units: &[(&str, f64)]) -> Result<f64> {
    let text =
        text.trim().to_lowercase().replace('²', "2").replace(['µ', 'μ'], "u").replace('^', "");
    let with_unit =
        |&(unit, scale): &(&str, f64)| Some((text.strip_suffix(&unit.to_lowercase())?, scale));
    let (number, scale) = units.iter().find_map(with_unit).unwrap_or((&text, 1.0));
    let number =
        number.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    let names: Vec<_> = units.iter().map(|unit| unit.0).collect();
    // Rounding keeps 4.35mm2 from coming out a hair under 4350000.
    let scaled = |number: f64| if scale > 1.0 { (number * scale).round() } else { number };
    number.map(scaled).with_context(|| match units {
        [] => "give a number from 0 up".to_owned(),
        _ => format!("give a number from 0 up, alone or with one of {}", names.join(", ")),
    })
}
