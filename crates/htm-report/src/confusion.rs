//! The confusion matrix, and the commonest mistakes.

use std::cmp::Reverse;

use maud::{Markup, html};

use crate::page::{count, shortened};
use crate::{Test, heat_map};

/// More classes are drawn as a heat map without numbers.
const MOST_NUMBERED: usize = 32;
const MISTAKES_LISTED: usize = 10;
const LONGEST_NAME: usize = 24;
const NOT_TESTED: &str = "Not measured. Give labelled test images with --data FILE.";

pub fn section(class_names: &[String], test: Option<&Test>) -> Markup {
    html! {
        section {
            h2 { "Confusion matrix" }
            @if let Some(test) = test { (results(class_names, test)) } @else { p { (NOT_TESTED) } }
        }
    }
}

fn results(class_names: &[String], Test { source, confusion }: &Test) -> Markup {
    let rows = &confusion.rows;
    let name = |class: usize| match class_names.get(class) {
        Some(name) => html! { bdi { (shortened(name, LONGEST_NAME)) } },
        None => html! { "(unused " (class) ")" },
    };
    let cells = rows.iter().enumerate().flat_map(|(label, row)| {
        row.iter().enumerate().map(move |(answer, &images)| (label, answer, images))
    });
    let mut mistakes: Vec<_> = cells.filter(|cell| cell.0 != cell.1 && cell.2 > 0).collect();
    mistakes.sort_by_key(|&(_, _, images)| Reverse(images));
    let worst = mistakes.first().map_or(1, |mistake| mistake.2);
    html! {
        p {
            (count(confusion.correct() as f64)) " of " (count(confusion.images() as f64))
            " right on " (source) ", simulated. A row is a label, and a column an answer."
        }
        .beside {
            @if rows.len() <= MOST_NUMBERED { (numbered(rows, worst, &name)) } @else { (shaded(rows)) }
            @if !mistakes.is_empty() {
                table {
                    thead { tr { th { "Commonest mistakes" } th { "Images" } } }
                    @for &(label, answer, images) in mistakes.iter().take(MISTAKES_LISTED) {
                        tr { td { (name(label)) " taken for " (name(answer)) } td { (images) } }
                    }
                }
            }
        }
    }
}

/// Mistakes have their own scale, or the diagonal would wash them out.
fn numbered(rows: &[Vec<usize>], worst: usize, name: &dyn Fn(usize) -> Markup) -> Markup {
    html! {
        .scroll { table.matrix {
            thead { tr { th {} @for answer in 0..rows.len() { th { (name(answer)) } } th { "Right" } } }
            @for (label, row) in rows.iter().enumerate() {
                @let total = row.iter().sum::<usize>();
                @let recall = row[label] as f64 / total.max(1) as f64;
                tr {
                    th { (name(label)) }
                    @for (answer, &images) in row.iter().enumerate() {
                        @let (colour, strength) = if answer == label { ("0 114 178", recall) }
                            else { ("213 94 0", images as f64 / worst as f64) };
                        @if images == 0 { td {} } @else {
                            td style=(format!("background:rgb({colour}/{:.2})", 0.08 + 0.42 * strength)) {
                                (images)
                            }
                        }
                    }
                    td { @if total > 0 { (format!("{:.1}%", 100.0 * recall)) } }
                }
            }
        } }
    }
}

fn shaded(rows: &[Vec<usize>]) -> Markup {
    let shares = rows.iter().flat_map(|row| {
        let total = row.iter().sum::<usize>().max(1) as f64;
        row.iter().map(move |&images| (images as f64 / total).sqrt())
    });
    let side = rows.len();
    html! {
        svg.map viewBox={ "0 0 " (side) " " (side) } role="img" aria-label="Confusion matrix" {
            rect width=(side) height=(side) fill="#f5f6f8" {}
            (heat_map::cells(&shares.collect::<Vec<_>>(), side, "#0a3566"))
        }
    }
}
