//! A square grid of shades, as a few SVG paths.

use maud::{Markup, html};

const SHADES: usize = 12;

/// Draws `values`, 0 to 1 in rows of `side`, one unit a cell. Runs of one shade are one stroke,
/// and 0 is not drawn, which keeps a large grid small.
pub fn cells(values: &[f64], side: usize, colour: &str) -> Markup {
    let shades: Vec<_> = values
        .iter()
        .map(|value| (value.clamp(0.0, 1.0) * SHADES as f64).round() as usize)
        .collect();
    let mut paths = vec![String::new(); SHADES + 1];
    for (y, row) in shades.chunks(side).enumerate() {
        let (mut x, mut pens) = (0, [None; SHADES + 1]);
        for run in row.chunk_by(|a, b| a == b) {
            let (shade, length) = (run[0], run.len());
            paths[shade] += &match pens[shade].replace(x + length) {
                Some(pen) => format!("m{} 0h{length}", x - pen),
                None => format!("M{x} {y}.5h{length}"),
            };
            x += length;
        }
    }
    html! {
        g.cells stroke=(colour) {
            @for (shade, path) in paths.iter().enumerate().skip(1).filter(|(_, path)| !path.is_empty()) {
                path opacity=(format!("{:.2}", shade as f64 / SHADES as f64)) d=(path) {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_of_a_shade_share_a_path() {
        let drawn = super::cells(&[1.0, 0.0, 1.0, 0.0, 0.5, 0.5], 3, "red").into_string();
        assert!(drawn.contains(r#"opacity="1.00" d="M0 0.5h1m1 0h1""#), "{drawn}");
        assert!(drawn.contains(r#"opacity="0.50" d="M1 1.5h2""#), "{drawn}");
        assert_eq!(drawn.matches("<path").count(), 2);
    }
}
