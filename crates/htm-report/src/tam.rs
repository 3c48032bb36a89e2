//! The time adjacency matrix, ordered by group.

use maud::{Markup, html};

use crate::heat_map;
use crate::level::LearnedLevel;
use crate::page::{group_colour, short};

/// Past this, neighbouring columns share a cell.
const MOST_CELLS: usize = 256;
/// The drawing's width, and its margin for the groups' bands and numbers.
const SIDE: f64 = 680.0;
const MARGIN: f64 = 34.0;
const BAND: f64 = 7.0;
const NARROWEST_NUMBERED: f64 = 18.0;

pub fn section(learned: &LearnedLevel) -> Markup {
    let order: Vec<_> = learned.groups.values().flatten().copied().collect();
    if order.is_empty() {
        return html! {};
    }
    let pooled = order.len().div_ceil(MOST_CELLS);
    let bins: Vec<_> = order.chunks(pooled).collect();
    let sum = |rows: &[usize], columns: &[usize]| {
        let row =
            |&a: &usize| columns.iter().map(|&b| f64::from(learned.tam.get(a, b))).sum::<f64>();
        rows.iter().map(row).sum::<f64>()
    };
    let mean = |a: &[usize], b: &[usize]| sum(a, b) / (a.len() * b.len()) as f64;
    let means: Vec<_> = bins.iter().flat_map(|a| bins.iter().map(move |b| mean(a, b))).collect();
    let largest = means.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let shades: Vec<_> = means.iter().map(|mean| (mean / largest).sqrt()).collect();
    let inside: f64 = learned.groups.values().map(|group| sum(group, group)).sum();

    let column_width = SIDE / (bins.len() * pooled) as f64;
    let spans = learned.groups.iter().scan(0.0, |end, (&group, columns)| {
        let width = columns.len() as f64 * column_width;
        *end += width;
        Some((group, short(*end - width), short(width)))
    });
    html! {
        section {
            h2 { "Time adjacency matrix" }
            p {
                "How often two columns won near each other, in the order drawn above. Ink grows \
                with the square root of the count, up to " (short(largest)) ". The outlined groups hold "
                (format!("{:.0}%", 100.0 * inside / sum(&order, &order).max(1.0))) " of all counts."
                @if pooled > 1 { " A cell is the mean of " (pooled) "×" (pooled) " pairs." }
            }
            svg.map.chart viewBox=(format!("-{MARGIN} -{MARGIN} {0} {0}", SIDE + MARGIN + 2.0)) role="img"
                aria-label="Time adjacency matrix" {
                g transform={ "scale(" (SIDE / bins.len() as f64) ")" } {
                    (heat_map::cells(&shades, bins.len(), "#0a3566"))
                }
                @for (group, start, width) in spans {
                    @let (colour, middle) = (group_colour(group), short(start + width / 2.0));
                    rect x=(start) y=(-BAND - 2.0) width=(width) height=(BAND) fill=(colour) {}
                    rect y=(start) x=(-BAND - 2.0) height=(width) width=(BAND) fill=(colour) {}
                    rect x=(start) y=(start) width=(width) height=(width) fill="none" stroke=(colour)
                        stroke-width="1.5" {}
                    @if width >= NARROWEST_NUMBERED {
                        text x=(middle) y=(-2.0 * BAND) text-anchor="middle" { (group) }
                        text x=(-2.0 * BAND) y=(middle) dy="4" text-anchor="end" { (group) }
                    }
                }
            }
        }
    }
}
