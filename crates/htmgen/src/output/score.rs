//! How a classifier of either family did.

use serde_json::{Map, Value};

use super::Outcome;

/// `score` is the right answers and all that were scored, unless the `samples` have no labels.
pub fn report_accuracy(score: Option<(usize, usize)>, samples: &str, outcome: &mut Outcome) {
    let share = |(correct, scored)| correct as f64 / scored as f64;
    let text = match score {
        Some(both @ (correct, scored)) => {
            format!("{:.2}% ({correct} of {scored})", 100.0 * share(both))
        }
        None => format!("unknown: the {samples} have no labels"),
    };
    outcome.row("accuracy", text);
    outcome.set("correct", score.map(|(correct, _)| correct));
    outcome.set("accuracy", score.map(share));
}

/// How many samples went to each class, which is all that unlabelled ones show without `--out`.
pub fn report_counts(
    class_names: &[String],
    answers: impl Iterator<Item = usize> + Clone,
    is_labelled: bool,
    outcome: &mut Outcome,
) {
    let count = |class| answers.clone().filter(|&answer| answer == class).count();
    let names = class_names.iter().enumerate();
    let counts: Map<_, _> =
        names.map(|(class, name)| (name.clone(), count(class).into())).collect();
    if !is_labelled {
        let found = counts.iter().filter(|(_, count)| **count != 0);
        let found = found.map(|(name, count)| format!("{count} as {name:?}"));
        outcome.row("predicted", found.collect::<Vec<_>>().join(", "));
    }
    outcome.set("predicted", Value::from(counts));
}
