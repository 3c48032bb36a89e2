//! The learned columns, drawn by temporal group.

use htm_config::{Filter, ZetaConfig};
use maud::{Markup, html};

use crate::heat_map;
use crate::level::LearnedLevel;
use crate::page::{group_colour, short};

/// Bounds the page: the columns drawn, and their pixels.
const MOST_COLUMNS: usize = 512;
const MOST_PIXELS: usize = 1 << 15;
const INK: &str = "#16202e";

/// The gradients leave the picture's finest ripples open, so neighbours are pulled together.
const SMOOTHING: f64 = 0.1;
/// A larger step between neighbours pulls no harder, or every edge would ring.
const RIPPLE: f64 = 0.1;
const FITTING_STEPS: usize = 150;
/// Under 2 over the largest curvature of the fit, which is under 5.
const FITTING_RATE: f64 = 0.35;
/// An edge is drawn if it has this share of the largest possible step.
const WEAKEST_EDGE: f64 = 0.25;
/// Drawing units in a pixel, so that edges have whole coordinates.
const GRID: f64 = 10.0;

pub fn section(config: &ZetaConfig, learned: &LearnedLevel) -> Markup {
    let level = &config.levels[0];
    let (size, stored) = (level.window.size, learned.centres.len());
    let room = MOST_COLUMNS.min(MOST_PIXELS / size.pow(2));
    let groups = || learned.groups.iter().take(room);
    let drawn = |each: usize| groups().map(|(_, columns)| columns.len().min(each)).sum::<usize>();
    let each = (1..=room).rev().find(|&each| drawn(each) <= room).unwrap_or(1);
    html! {
        section {
            h2 { "Columns by temporal group" }
            p {
                (stored) " of " (level.columns.capacity) " columns are in use, in "
                (learned.groups.len()) " groups, each with its commonest column first. "
                @if level.filter == Filter::Sobel {
                    "A column stores gradients. Orange strokes lie along its edges, longer where \
                    they are steeper, over the " (size) "×" (size) " picture that fits them best. "
                }
                "Dark is a high pixel value."
                @let kept: usize = learned.groups.values().map(Vec::len).sum();
                @if kept < stored { " " (stored - kept) " are forgotten, and in no group." }
                @if drawn(each) < kept { " Only " (drawn(each)) " are drawn." }
            }
            .groups {
                @for (&group, columns) in groups() {
                    .group style={ "border-color:" (group_colour(group)) } {
                        small { b { "Group " (group) } (columns.len()) " col." }
                        div {
                            @for &column in columns.iter().take(each) {
                                svg viewBox={ "0 0 " (size) " " (size) } role="img" {
                                    title { "Column " (column) ": " (learned.seen[column]) " wins" }
                                    (drawing(config, learned.centres[column]))
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn drawing(config: &ZetaConfig, centre: &[i32]) -> Markup {
    let (level, brightest) = (&config.levels[0], f64::from((1u32 << config.image.pixel_bits) - 1));
    let values: Vec<_> = centre.iter().map(|&value| f64::from(value) / brightest).collect();
    let size = level.window.size;
    match level.filter {
        Filter::None => heat_map::cells(&values, size, INK),
        Filter::Sobel => html! {
            (heat_map::cells(&picture(&values, size), size, INK))
            path.edges transform={ "scale(" (short(1.0 / GRID)) ")" } d=(edges(&values, size)) {}
        },
    }
}

/// Each inner pixel's row, column, and horizontal and vertical gradient.
fn field(gradients: &[f64], size: usize) -> impl Iterator<Item = (usize, usize, f64, f64)> {
    let (inner, (across, down)) = (size - 2, gradients.split_at(gradients.len() / 2));
    let pairs = across.iter().zip(down).enumerate();
    pairs.map(move |(at, (&gx, &gy))| (at / inner + 1, at % inner + 1, gx, gy))
}

/// A stroke at right angles to each strong gradient.
fn edges(gradients: &[f64], size: usize) -> String {
    let strong = field(gradients, size).filter(|&(_, _, gx, gy)| gx.hypot(gy) >= WEAKEST_EDGE);
    let strokes = strong.map(|(row, column, gx, gy)| {
        let (dx, dy) = (-gy * GRID, gx * GRID);
        let start = |pixel: usize, length: f64| (pixel as f64 + 0.5) * GRID - length / 2.0;
        format!("M{:.0} {:.0}l{dx:.0} {dy:.0}", start(column, dx), start(row, dy))
    });
    strokes.collect()
}

/// The pixels whose Sobel gradients are nearest to these, by least squares. Gradients do not
/// tell the background's level, so the lowest pixel is 0.
fn picture(gradients: &[f64], size: usize) -> Vec<f64> {
    const WEIGHTS: [f64; 3] = [0.25, 0.5, 0.25];
    let mut pixels = vec![0.0; size * size];
    for _ in 0..FITTING_STEPS {
        let mut pull = vec![0.0; size * size];
        for (row, column, gx, gy) in field(gradients, size) {
            let middle = row * size + column;
            for (wanted, along, sideways) in [(gx, 1, size), (gy, size, 1)] {
                let taps =
                    || [middle - sideways, middle, middle + sideways].into_iter().zip(WEIGHTS);
                let step =
                    |(at, weight): (usize, f64)| weight * (pixels[at + along] - pixels[at - along]);
                let error = wanted - taps().map(step).sum::<f64>();
                for (at, weight) in taps() {
                    pull[at + along] += weight * error;
                    pull[at - along] -= weight * error;
                }
            }
        }
        for line in 0..size {
            for place in 1..size {
                for (at, along) in [(line * size + place, 1), (place * size + line, size)] {
                    let tension =
                        SMOOTHING * (pixels[at] - pixels[at - along]).clamp(-RIPPLE, RIPPLE);
                    pull[at] -= tension;
                    pull[at - along] += tension;
                }
            }
        }
        pixels.iter_mut().zip(pull).for_each(|(pixel, pull)| *pixel += FITTING_RATE * pull);
    }
    let lowest = pixels.iter().copied().fold(f64::INFINITY, f64::min);
    pixels.into_iter().map(|pixel| pixel - lowest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The gradients of a 6x6 window whose right half is lit.
    fn upright_edge() -> Vec<f64> {
        [[0.0, 1.0, 1.0, 0.0].repeat(4), vec![0.0; 16]].concat()
    }

    #[test]
    fn gradients_give_back_their_picture() {
        for (at, pixel) in picture(&upright_edge(), 6).into_iter().enumerate() {
            let lit = f64::from(u8::from(at % 6 >= 3));
            assert!((pixel - lit).abs() < 0.15, "pixel {at} is {pixel}");
        }
    }

    #[test]
    fn strokes_lie_along_the_edge() {
        let strokes = edges(&upright_edge(), 6);
        assert!(strokes.starts_with("M25 10l-0 10M35 10l-0 10"), "{strokes}");
    }
}
