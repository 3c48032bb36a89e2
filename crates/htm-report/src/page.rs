//! The frame of a page, and the pieces that its sections share.

use htm_config::Config;
use maud::{Markup, PreEscaped, html};

use crate::MARK;

/// The browser itself then refuses any script or request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const LONGEST_DESCRIPTION: usize = 600;

pub fn page(title: &str, description: &str, body: Markup) -> String {
    let page = html! {
        (PreEscaped(MARK))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) " | htmgen" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { h1 { (title) } p { (shortened(description, LONGEST_DESCRIPTION)) } }
                main { (body) }
                footer {
                    "htmgen " (env!("CARGO_PKG_VERSION")) ". Calculated figures come from the \
                    netlist, before buffers, clock tree and routing; only synthesis can say \
                    whether the clock is met. Simulated figures come from a run of the core or its model. \
                    A KB is 1024 bytes."
                }
            }
        }
    };
    page.into_string() + "\n"
}

/// One headline figure.
pub fn tile(label: &str, value: &str, note: &str) -> Markup {
    html! { .tile { span { (label) } strong { (value.replace("mm2", "mm²")) } small { (note) } } }
}

pub fn listing(title: &str, config: &Config) -> Markup {
    html! { details { summary { (title) } pre { (config.to_json()) } } }
}

/// Colour chips with their meanings.
pub fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    html! {
        p.legend {
            @for (colour, name) in entries {
                span { i style={ "background:" (colour) } {} (name) }
            }
        }
    }
}

/// A stacked bar of `(colour, name, value)`, on a scale that ends at `full`.
pub fn bar<'a>(parts: impl IntoIterator<Item = (&'a str, &'a str, f64)>, full: f64) -> Markup {
    html! {
        .bar {
            @for (colour, name, value) in parts.into_iter().filter(|part| part.2 > 0.0) {
                i title=(name) style=(format!("background:{colour};width:{:.2}%", 100.0 * value / full)) {}
            }
        }
    }
}

/// Colours that stay apart for colour-blind readers, and a grey for the rest.
pub const COLOURS: [&str; 6] = ["#0072b2", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#b4bac2"];

/// Neighbouring groups get distant hues.
pub fn group_colour(group: usize) -> String {
    format!("hsl({} 55% 48%)", (205 + group * 137) % 360)
}

/// A whole number, in thousands.
pub fn count(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A coordinate, no longer than a screen can show.
pub fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
