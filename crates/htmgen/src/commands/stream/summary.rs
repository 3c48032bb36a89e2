//! What a run of a cla core came to, as text and as JSON.

use htm_stream::{Trace, brief};
use serde_json::{Map, Value, json};

use crate::output::Outcome;

pub fn report_cycles(cycles: Option<u64>, steps: u64, outcome: &mut Outcome) {
    let Some(cycles) = cycles else { return };
    let each = cycles as f64 / steps.max(1) as f64;
    outcome.row("cycles", format_args!("{each:.1} a step, {cycles} in all (simulated)"));
    outcome.set("cycles", cycles);
    outcome.set("cycles_per_step", each);
}

pub fn report_trace(trace: &Trace, outcome: &mut Outcome) {
    outcome.row("data", &trace.source);
    outcome.set("steps", trace.steps);
    outcome.row("alarms", trace.alarm_count);
    outcome.set("alarms", trace.alarm_count);

    let mut errors = Vec::new();
    for found in &trace.errors {
        let (error, persistence) = (found.mean_absolute(), found.of_persistence());
        if let Some((error, persistence)) = error.zip(persistence) {
            let figures = format!("{}, against {} for no change", brief(error), brief(persistence));
            let scope =
                format!("mean absolute, {} ahead, {}", found.horizon(), trace.scored_part());
            outcome.row("error", format_args!("{figures} ({scope})"));
        }
        errors.push(json!({
            "horizon": found.horizon(),
            "mean_absolute": error,
            "persistence": persistence,
            "nrmse": found.nrmse(),
        }));
    }
    outcome.set("errors", errors);
    if let Some(accuracy) = trace.hits.accuracy() {
        outcome.row("accuracy", format_args!("{:.2}% ({})", 100.0 * accuracy, trace.scored_part()));
    }
    outcome.set("accuracy", trace.hits.accuracy());

    let mut notes = Map::new();
    for (note, &(rows, first)) in &trace.notes {
        let count = if rows == 1 { "1 row has".to_owned() } else { format!("{rows} rows have") };
        outcome.row("note", format_args!("{count} {} (first at step {first})", note.outcome()));
        notes.insert(note.name().into(), rows.into());
    }
    outcome.set("notes", Value::from(notes));
}
