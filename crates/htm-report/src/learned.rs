//! What a streaming core has learned.

use anyhow::Result;
use htm_model::ModelFile;
use htm_stream::Scaling;
use maud::{Markup, html};

use crate::Plot;
use crate::page::count;

pub fn section(model: &ModelFile) -> Result<Markup> {
    let (scaling, segments) = (Scaling::resume(model)?, model.cla()?.segment_count());
    let room = scaling.config().layers[0].memory.segments;
    let table =
        |name: &str| model.tables.iter().find(|t| t.name == name).map_or(&[][..], |t| &t.values);
    let mut wins = table("anomaly.wins").to_vec();
    wins.sort_by(|a, b| b.cmp(a));
    let used = wins.iter().filter(|&&wins| wins > 0).count();
    let ranked = wins.iter().zip(1..).map(|(&wins, rank)| (f64::from(rank), f64::from(wins)));
    let distal = table("layer0.distal");
    let permanences = (1..16)
        .map(|level| (level.into(), distal.iter().filter(|&&own| own == level).count() as f64));
    let connected = scaling.config().layers[0].memory.connected;
    let half = |title, x_title, y_title| Plot::new(title, x_title, y_title).size(520, 280);
    Ok(html! {
        section {
            h2 { "What the core has learned" }
            p {
                "After " (count(scaling.steps() as f64)) " steps, " (count(used as f64)) " of its "
                (count(wins.len() as f64)) " columns have won, and " (count(segments as f64)) " of its "
                (count(room as f64)) " segments are taken."
                @for (name, range) in scaling.field_names().into_iter().zip(scaling.ranges()) {
                    @if let Some(range) = range { " The range of " (name) " is " (range.to_string()) "." }
                }
            }
            .pair {
                (half("Column activity", "Columns, busiest first", "Recent wins").line("", ranked).markup())
                (half("Distal synapses", "Permanence", "Synapses").line("", permanences)
                    .marks("connected", [f64::from(connected)]).markup())
            }
        }
    })
}
