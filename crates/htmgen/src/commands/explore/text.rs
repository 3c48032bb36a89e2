//! A search as text.

use htm_eval::{Point, Search, Unit};
use htm_stream::brief;

use crate::output::{Outcome, table};

pub fn report(search: &Search, outcome: &mut Outcome) {
    let Search { designs, tech, trained, training_images, validation_images, .. } = search;
    let unit @ Unit { plural, .. } = Unit::of(&search.base);
    if let Some(first) = search.front.first() {
        let (size, memory) =
            if first.luts.is_some() { ("LUTs", "block RAMs") } else { ("mm2", "KB") };
        let score = if first.error.is_some() { "error" } else { "accuracy %" };
        let heading =
            ["design", size, memory, "cycles", &format!("{plural}/s"), score].map(String::from);
        let rows: Vec<_> = [heading].into_iter().chain(search.front.iter().map(row)).collect();
        outcome.line(table(&rows) + "\n");
    }
    outcome.row(
        "priced",
        format_args!("{designs} designs in {tech}, at {} MHz (calculated)", search.clock_mhz),
    );
    if *trained > 0 {
        let settings = if unit == Unit::STEP { "configs" } else { "capacities" };
        let split =
            format!("on {training_images} {plural}, and scored on {validation_images} held out");
        outcome.row("trained", format_args!("{trained} {settings} {split} (simulated)"));
    }
    if search.front.is_empty() {
        outcome.row("front", "empty: no design meets the limits");
    } else {
        let (front, within) = (search.front.len(), search.within_limits);
        let error = match search.persistence_error {
            Some(error) => format!("forecasting no change has the error {}", brief(error)),
            None => format!(
                "accuracy's standard error is about {:.1} points",
                100.0 * search.sampling_error()
            ),
        };
        outcome.row("front", format_args!("{front} of the {within} within the limits; {error}"));
    }
    for miss in &search.misses {
        outcome.row("BINDS", miss);
        if miss.limit.figure == unit.cycles() {
            let [reached, asked] =
                [miss.nearest, miss.limit.limit].map(|cycles| search.clock_mhz * 1e6 / cycles);
            outcome.row(
                "",
                format_args!(
                    "that is a throughput of {reached:.0} {plural} a second, against {asked:.0}"
                ),
            );
        }
    }
}

fn row(point: &Point) -> [String; 6] {
    let (size, memory) = match point.luts.zip(point.block_rams) {
        Some((luts, block_rams)) => (luts.to_string(), block_rams.to_string()),
        None => (
            format!("{:.3}", point.size() / 1e6),
            format!("{:.1}", point.memory_bits as f64 / 8192.0),
        ),
    };
    [
        point.name.clone(),
        size,
        memory,
        format!("{:.1}", point.cycles_per_inference),
        format!("{:.0}", point.inferences_per_second),
        point.error.map_or_else(|| format!("{:.2}", 100.0 * point.accuracy), brief),
    ]
}
