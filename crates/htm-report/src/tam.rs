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
    let mut bin_of = vec![None; learned.tam.columns()];
    order.iter().enumerate().for_each(|(at, &column)| bin_of[column] = Some(at / pooled));
    let (mut means, mut all) = (vec![0.0; bins.len().pow(2)], 0.0);
    for (at, &column) in order.iter().enumerate() {
        for (other, count) in learned.tam.row(column) {
            let (a, Some(b)) = (at / pooled, bin_of[other]) else { continue };
            means[a * bins.len() + b] += f64::from(count) / (bins[a].len() * bins[b].len()) as f64;
            all += f64::from(count);
        }
    }
    let within = |group: &Vec<usize>| {
        let row = |&a: &usize| group.iter().map(|&b| f64::from(learned.tam.get(a, b))).sum::<f64>();
        group.iter().map(row).sum::<f64>()
    };
    let largest = means.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let shades: Vec<_> = means.iter().map(|mean| (mean / largest).sqrt()).collect();
    let inside: f64 = learned.groups.values().map(within).sum();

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
                (format!("{:.0}%", 100.0 * inside / f64::max(all, 1.0))) " of all counts."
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
