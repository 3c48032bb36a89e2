//! A run of a streaming core: the series, its predictions and alarms, and column activity.

use htm_config::ClaConfig;
use htm_eval::Figure;
use htm_stream::{Extremes, Stretch, Trace, brief, show};
use maud::{Markup, html};

use crate::page::{COLOURS, count, legend, shortened, tile};
use crate::{Plot, heat_map};

const WIDTH: u16 = 1040;
/// The most cells across the map of activity.
const MAP_STRETCHES: usize = 320;
const LONGEST_TEXT: usize = 200;

pub fn tiles(trace: &Trace) -> Markup {
    html! {
        (tile("Steps", &count(trace.steps as f64), "simulated"))
        (tile("Alarms", &count(trace.alarm_count as f64), "simulated"))
        @for errors in &trace.errors {
            @if let Some((error, persistence)) = errors.mean_absolute().zip(errors.of_persistence()) {
                @let note = format!("{}; no change gives {}", trace.scored_part(), brief(persistence));
                (tile(&format!("Mean error, {} ahead", errors.horizon()), &brief(error), &note))
            }
        }
        @if let Some(accuracy) = trace.hits.accuracy() {
            (tile("Accuracy", &Figure::Accuracy.show(accuracy), trace.scored_part()))
        }
    }
}

pub fn sections(config: &ClaConfig, trace: &Trace) -> Markup {
    let end = trace.recent.back().map_or("", |last| &last.timestamp);
    html! {
        section {
            h2 { "The run" }
            p {
                "Fed with " (shortened(&trace.source, LONGEST_TEXT))
                @if !trace.start.is_empty() && !end.is_empty() { ", from " (trace.start) " to " (end) } "."
                @for (note, (rows, _)) in &trace.notes {
                    " " (count(*rows as f64)) @if *rows == 1 { " row has " } @else { " rows have " } (note.outcome()) "."
                }
            }
            (whole_run(config, trace))
        }
        section { h2 { "The last " (trace.recent.len()) " steps" } (last_steps(config, trace)) }
        @if !trace.alarms.is_empty() { (alarms(trace)) }
    }
}

fn plot(title: &str, y_title: &str, height: u16) -> Plot {
    Plot::new(title, "Step", y_title).size(WIDTH, height)
}

fn forecast_name(config: &ClaConfig) -> Option<String> {
    config.horizons().first().map(|ahead| format!("predicted {ahead} ahead"))
}

fn whole_run(config: &ClaConfig, trace: &Trace) -> Markup {
    let all = || trace.stretches.iter();
    let line =
        |of: fn(&Stretch) -> Extremes| all().flat_map(move |s| of(s).map(|y| (s.first as f64, y)));
    let alarms = || all().filter(|s| s.alarm).map(|s| s.first as f64);
    let mut series =
        plot("Series, predictions and alarms", "Value", 320).line("value", line(|s| s.value));
    if let Some(name) = forecast_name(config) {
        series = series.line(&name, line(|s| s.forecast));
    }
    let levels =
        plot("Anomaly level", "Level", 190).line("level", line(|s| [s.level.into(); 2])).line(
            "alarm level",
            all().map(|s| (s.first as f64, config.anomaly.level_in_force().into())),
        );

    let coarse = trace.at_most(MAP_STRETCHES);
    let bursting = coarse.iter().map(|s| (s.first as f64, s.anomaly / s.steps as f64));
    let bands = coarse.first().map_or(0, |first| first.bands.len());
    let rates = (0..bands)
        .rev()
        .flat_map(|band| coarse.iter().map(move |s| s.bands[band] as f64 / s.steps as f64));
    let rates: Vec<_> = rates.collect();
    let most = rates.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let shades: Vec<_> = rates.iter().map(|rate| (rate / most).sqrt()).collect();
    let steps = all().map(|s| s.first as f64);
    html! {
        @if all().any(|s| s.value[0].is_finite()) { (series.marks("alarm", alarms()).markup()) }
        (levels.marks("alarm", alarms()).markup())
        (plot("Anomaly score: the share of the active columns that burst", "Score", 190).line("", bursting).markup())
        (column_map("Column activity: darker is more often", config, steps, &[(COLOURS[0], shades)], bands))
    }
}

fn last_steps(config: &ClaConfig, trace: &Trace) -> Markup {
    let all = || trace.recent.iter();
    let mut series = plot("Series and predictions", "Value", 260)
        .line("value", all().map(|m| (m.index as f64, m.value)));
    if let Some(name) = forecast_name(config) {
        series = series.line(&name, all().map(|m| (m.index as f64, m.forecast)));
    }
    let bands = config.layers[0].pooler.columns.div_ceil(trace.band);
    let layer = |bursting: bool| {
        let mut cells = vec![0.0; bands * trace.recent.len()];
        for (x, moment) in all().enumerate() {
            for active in moment.columns.iter().filter(|active| active.bursting == bursting) {
                let y = bands - 1 - usize::from(active.column) / trace.band;
                cells[y * trace.recent.len() + x] = 1.0;
            }
        }
        cells
    };
    let layers = [(COLOURS[0], layer(false)), (COLOURS[2], layer(true))];
    html! {
        @if all().any(|m| m.value.is_finite()) {
            (series.marks("alarm", all().filter(|m| m.alarm).map(|m| m.index as f64)).markup())
        }
        (column_map("Active columns", config, all().map(|m| m.index as f64), &layers, bands))
        (legend([(COLOURS[0], "predicted"), (COLOURS[2], "bursting")]))
    }
}

/// Grids of shades, each in its colour, with time across and `bands` rows of columns.
fn column_map(
    title: &str,
    config: &ClaConfig,
    steps: impl Iterator<Item = f64> + Clone,
    layers: &[(&str, Vec<f64>)],
    bands: usize,
) -> Markup {
    let (first, last) = (steps.clone().next().unwrap_or(0.0), steps.last().unwrap_or(0.0));
    let corners = [(first, 0.0), (last, config.layers[0].pooler.columns as f64)];
    plot(title, "Column", 360).over(corners, |[x, y, width, height]| {
        html! {
            @for (colour, shades) in layers.iter().filter(|(_, shades)| !shades.is_empty()) {
                @let across = shades.len() / bands;
                svg x=(x) y=(y) width=(width) height=(height) viewBox={ "0 0 " (across) " " (bands) } preserveAspectRatio="none" {
                    (heat_map::cells(shades, across, colour))
                }
            }
        }
    })
}

fn alarms(trace: &Trace) -> Markup {
    let number = |value: f64, shown: fn(f64) -> String| {
        if value.is_finite() { shown(value) } else { String::new() }
    };
    html! {
        section {
            h2 { "Alarms" }
            @if trace.alarm_count > trace.alarms.len() as u64 {
                p { "The first " (trace.alarms.len()) " of " (count(trace.alarm_count as f64)) "." }
            }
            .scroll { table {
                thead { tr {
                    th { "Step" } th { "Timestamp" } th { "Value" } th { "Predicted" } th { "Level" } th { "Columns bursting" }
                } }
                tbody {
                    @for alarm in &trace.alarms { tr {
                        th { (count(alarm.index as f64)) }
                        td { (alarm.timestamp) }
                        td { (number(alarm.value, show)) }
                        td { (number(alarm.forecast, brief)) }
                        td { (alarm.level) }
                        td { (alarm.columns.iter().filter(|it| it.bursting).count()) " of " (alarm.columns.len()) }
                    } }
                }
            } }
        }
    }
}
