//! A line plot, as an SVG file or as part of a page.
//!
//! ```
//! let squares = (0..10).map(|x| (f64::from(x), f64::from(x * x)));
//! let plot = htm_report::Plot::new("Growth", "step", "size").line("squares", squares);
//! assert!(plot.svg().starts_with("<svg"));
//! ```

use maud::{Markup, html};

use crate::page::{COLOURS, short, shortened};
use crate::scatter::{Axis, label};

const LEFT: f64 = 76.0;
const TOP: f64 = 30.0;
const MARK_COLOUR: &str = "#d1242f";
/// Neighbours differ in hue.
const LINE_COLOURS: [usize; 6] = [0, 2, 3, 4, 1, 5];
const LONGEST_NAME: usize = 40;

/// Named lines over one x axis. A line of any length makes a small file, and keeps its peaks.
#[derive(Clone, Debug)]
pub struct Plot {
    titles: [String; 3],
    lines: Vec<(String, Vec<(f64, f64)>)>,
    marks: Option<(String, Vec<f64>)>,
    width: f64,
    height: f64,
}

impl Plot {
    /// An empty plot of 900 by 340 pixels.
    pub fn new(title: &str, x_title: &str, y_title: &str) -> Plot {
        let titles = [title, x_title, y_title].map(String::from);
        Plot { titles, lines: Vec::new(), marks: None, width: 900.0, height: 340.0 }
    }

    /// Adds a line through `(x, y)` points. One that is not finite leaves a gap. Earlier lines
    /// are drawn over later ones.
    pub fn line(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Plot {
        self.lines.push((shortened(name, LONGEST_NAME), points.into_iter().collect()));
        self
    }

    /// Marks events with an upright line at each x.
    pub fn marks(self, name: &str, xs: impl IntoIterator<Item = f64>) -> Plot {
        Plot { marks: Some((name.to_owned(), xs.into_iter().collect())), ..self }
    }

    /// Sets the size in pixels.
    pub fn size(self, width: u16, height: u16) -> Plot {
        Plot { width: width.into(), height: height.into(), ..self }
    }

    /// A whole SVG file.
    pub fn svg(&self) -> String {
        self.markup().into_string() + "\n"
    }

    pub(crate) fn markup(&self) -> Markup {
        self.over([], |_| html! {})
    }

    /// The axes also reach `corners`. `under` draws below the lines, given the left, top, width
    /// and height of all that the axes reach.
    pub(crate) fn over<const N: usize>(
        &self,
        corners: [(f64, f64); N],
        under: impl Fn([f64; 4]) -> Markup,
    ) -> Markup {
        let [title, x_title, y_title] = &self.titles;
        let (right, bottom) = (self.width - 16.0, self.height - 42.0);
        let points = || {
            self.lines
                .iter()
                .flat_map(|line| &line.1)
                .chain(&corners)
                .filter(|point| is_finite(point))
        };
        let x = Axis::spanning(points().map(|point| point.0));
        let y = Axis::spanning(points().map(|point| point.1));
        let across = |value| short(LEFT + (right - LEFT) * x.share(value));
        let up = |value| y.place(value, bottom, TOP);
        let colour = |line: usize| COLOURS[LINE_COLOURS[line % LINE_COLOURS.len()]];

        let names = self.lines.iter().enumerate().map(|(at, line)| (colour(at), &line.0));
        let names = names.chain(self.marks.iter().map(|marks| (MARK_COLOUR, &marks.0)));
        let mut pen = right;
        let legend = names.filter(|(_, name)| !name.is_empty()).rev().map(|(colour, name)| {
            pen -= 30.0 + 6.6 * name.chars().count() as f64;
            (short(pen), colour, name)
        });
        let marks = self.marks.iter().flat_map(|marks| &marks.1).map(|&x| across(x).round());
        let mut marks: Vec<_> = marks.filter(|x| (LEFT..=right).contains(x)).collect();
        marks.dedup();
        let (top, foot) = (up(y.range().1), up(y.range().0));
        html! {
            svg.chart xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (self.width) " " (self.height) }
                font-family="system-ui, sans-serif" font-size="12" fill="#586373" role="img" aria-label=(title) {
                rect width="100%" height="100%" fill="#fff" {}
                text x=(LEFT) y="19" font-weight="600" style="font-size:14px;fill:#1c2430" { (title) }
                @for (x, colour, name) in legend {
                    rect x=(x + 8.0) y="13" width="14" height="4" fill=(colour) {}
                    text x=(x + 27.0) y="19" { (name) }
                }
                @for tick in x.ticks().into_iter().filter(|&tick| (0.0..=1.0).contains(&x.share(tick))) {
                    line x1=(across(tick)) x2=(across(tick)) y1=(TOP) y2=(bottom) stroke="#e8ebef" {}
                    text x=(across(tick)) y=(bottom + 16.0) text-anchor="middle" { (label(tick)) }
                }
                @for tick in y.ticks() {
                    line x1=(LEFT) x2=(right) y1=(up(tick)) y2=(up(tick)) stroke="#e8ebef" {}
                    text x=(LEFT - 6.0) y=(up(tick)) dy="4" text-anchor="end" { (label(tick)) }
                }
                (under([LEFT, top, right - LEFT, foot - top]))
                @for (at, (_, points)) in self.lines.iter().enumerate().rev() {
                    path d=(path(points, |&(x, y)| (across(x), up(y)))) fill="none" stroke=(colour(at))
                        stroke-width="1.2" stroke-linejoin="round" stroke-linecap="round" opacity="0.85" {}
                }
                @for x in marks {
                    path d={ "M" (x) " " (bottom) "V" (TOP) "l-4-5h8l-4 5" } stroke=(MARK_COLOUR) fill=(MARK_COLOUR) opacity="0.7" {}
                }
                rect x=(LEFT) y=(TOP) width=(right - LEFT) height=(bottom - TOP) fill="none" stroke="#c9cfd6" {}
                text x=((LEFT + right) / 2.0) y=(self.height - 8.0) text-anchor="middle" { (x_title) }
                text transform="rotate(-90)" x=(-(TOP + bottom) / 2.0) y="14" text-anchor="middle" { (y_title) }
            }
        }
    }
}

fn is_finite(point: &(f64, f64)) -> bool {
    point.0.is_finite() && point.1.is_finite()
}

/// Of the points that share a column of pixels, draws the highest and the lowest.
fn path(points: &[(f64, f64)], place: impl Fn(&(f64, f64)) -> (f64, f64)) -> String {
    let placed: Vec<_> = points.iter().map(|point| (place(point), is_finite(point))).collect();
    let same_column =
        |a: &((f64, f64), bool), b: &((f64, f64), bool)| a.0.0.floor() == b.0.0.floor();
    let (mut path, mut is_down) = (String::new(), false);
    for column in placed.chunk_by(same_column) {
        let seen = || column.iter().filter(|point| point.1).map(|point| point.0).enumerate();
        let by_height = |a: &(usize, (f64, f64)), b: &(usize, (f64, f64))| a.1.1.total_cmp(&b.1.1);
        let mut ends =
            Vec::from_iter(seen().min_by(by_height).into_iter().chain(seen().max_by(by_height)));
        ends.sort_by_key(|end| end.0);
        ends.dedup_by_key(|end| end.0);
        is_down &= !ends.is_empty();
        for (_, (x, y)) in ends {
            path += &if is_down { format!("L{x} {y}") } else { format!("M{x} {y}h0") };
            is_down = true;
        }
    }
    path
}
