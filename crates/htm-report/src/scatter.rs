//! A scatter plot whose dots are coloured by a third figure.

use htm_stream::brief;
use maud::{Markup, html};

use crate::page::{count, short};

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 380.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 44.0;
const MOST_TICKS: f64 = 7.0;
/// From the lowest value to the highest.
const RAMP: [&str; 7] =
    ["#f2c12e", "#a6c93f", "#4fb872", "#219a8b", "#2c728e", "#3f4a8a", "#440f5e"];

/// One figure of every dot.
pub struct Axis {
    title: String,
    values: Vec<f64>,
    is_logarithmic: bool,
}

impl Axis {
    /// Logarithmic if `may_be_logarithmic` and the values span enough to need it.
    pub fn new(title: &str, values: impl Iterator<Item = f64>, may_be_logarithmic: bool) -> Axis {
        let mut axis =
            Axis { title: title.into(), values: values.collect(), is_logarithmic: false };
        let (low, high) = axis.range();
        axis.is_logarithmic = may_be_logarithmic && low > 0.0 && high > 5.0 * low;
        axis
    }

    /// An axis for a line, which keeps only the extremes.
    pub fn spanning(values: impl Iterator<Item = f64>) -> Axis {
        let ends = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Axis::new("", ends.unwrap_or([0.0, 1.0]).into_iter(), false)
    }

    pub fn range(&self) -> (f64, f64) {
        let values = self.values.iter();
        values.fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
    }

    /// Where a value lies, from 0 at the lowest dot to 1 at the highest.
    pub fn share(&self, value: f64) -> f64 {
        let (low, high) = self.range();
        match self.is_logarithmic {
            _ if low == high => 0.5,
            true => (value / low).ln() / (high / low).ln(),
            false => (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0),
        }
    }

    /// Leaves room for the outermost dots.
    pub fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        short(from + (to - from) * (0.05 + 0.9 * self.share(value)))
    }

    /// Round values among the dots.
    pub fn ticks(&self) -> Vec<f64> {
        let (low, high) = self.range();
        let mut round =
            (-300..=307).flat_map(|power| [1.0, 2.0, 5.0].map(|lead| lead * 10f64.powi(power)));
        let ticks: Vec<_> = if self.is_logarithmic {
            round.step_by(if high > 2000.0 * low { 3 } else { 1 }).collect()
        } else {
            let step = round.find(|step| high / step - low / step <= MOST_TICKS).unwrap_or(high);
            (0..=MOST_TICKS as u8 + 1)
                .map(|n| ((low / step).floor() + f64::from(n)) * step)
                .collect()
        };
        let is_shown = |&tick: &f64| (-0.05..=1.05).contains(&self.share(tick));
        if low == high {
            vec![format!("{low:.3e}").parse().unwrap_or(low)]
        } else {
            ticks.into_iter().filter(is_shown).collect()
        }
    }
}

pub fn label(value: f64) -> String {
    // Twelve digits drop what multiplying by a step adds.
    let value = format!("{value:.11e}").parse().unwrap_or(value) + 0.0;
    match value.abs() {
        1e3..1e8 if value.fract() == 0.0 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, count(value))
        }
        0.0 | 1e-4..1e8 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// `dots` gives each dot's link target and tooltip.
pub fn scatter(x: &Axis, y: &Axis, colour: &Axis, dots: &[(&str, String)]) -> Markup {
    let (across, up) = (|value| x.place(value, LEFT, RIGHT), |value| y.place(value, BOTTOM, TOP));
    let fill = |value| RAMP[(colour.share(value) * (RAMP.len() - 1) as f64).round() as usize];
    let (lowest, highest) = colour.range();
    html! {
        figure {
            svg.chart viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } aria-label={ (y.title) " against " (x.title) } {
                @for tick in x.ticks() {
                    line x1=(across(tick)) x2=(across(tick)) y1=(TOP) y2=(BOTTOM) {}
                    text x=(across(tick)) y=(BOTTOM + 16.0) text-anchor="middle" { (label(tick)) }
                }
                @for tick in y.ticks() {
                    line x1=(LEFT) x2=(RIGHT) y1=(up(tick)) y2=(up(tick)) {}
                    text x=(LEFT - 6.0) y=(up(tick)) dy="4" text-anchor="end" { (label(tick)) }
                }
                rect x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) fill="none" stroke="#c9cfd6" {}
                text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 8.0) text-anchor="middle" { (x.title) }
                text transform="rotate(-90)" x=(-(TOP + BOTTOM) / 2.0) y="12" text-anchor="middle" { (y.title) }
                @for (dot, (target, tip)) in dots.iter().enumerate() {
                    a href={ "#" (target) } {
                        circle cx=(across(x.values[dot])) cy=(up(y.values[dot])) r="5"
                            fill=(fill(colour.values[dot])) { title { (tip) } }
                    }
                }
            }
            figcaption {
                (colour.title) ": " (brief(lowest))
                i.ramp style={ "background:linear-gradient(90deg," (RAMP.join(",")) ")" } {}
                (brief(highest))
            }
        }
    }
}
