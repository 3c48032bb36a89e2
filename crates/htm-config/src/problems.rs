//! Gathers what is wrong with a config, so that one run reports all of it.

use std::fmt::Display;

use anyhow::{Result, bail};

const MOST_SHOWN: usize = 20;

#[derive(Default)]
pub(crate) struct Problems(Vec<String>);

impl Problems {
    pub fn add(&mut self, path: &str, problem: impl Display) {
        let path = if path.is_empty() { "the top level" } else { path };
        self.0.push(format!("{path}: {problem}"));
    }

    pub fn into_result(self) -> Result<()> {
        match &self.0[..] {
            [] => Ok(()),
            [problem] => bail!("{problem}"),
            all => {
                let shown = &all[..all.len().min(MOST_SHOWN)];
                bail!("{} problems:\n  {}", all.len(), shown.join("\n  "))
            }
        }
    }
}

/// The choice that `typed` is most likely a slip for.
pub(crate) fn nearest<'a>(typed: &str, choices: &[&'a str]) -> Option<&'a str> {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |choice: &&'a str| (strsim::jaro_winkler(&typed, choice), *choice);
    let (likeness, choice) = choices.iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness > 0.8).then_some(choice)
}

/// Lists `choices`, after a guess at the one meant by `typed`.
pub(crate) fn suggest(typed: &str, kind: &str, choices: &[&str]) -> String {
    let list = choices.join(", ");
    match nearest(typed, choices) {
        Some(choice) => format!("did you mean {choice:?}? The {kind} are: {list}"),
        None => format!("the {kind} are: {list}"),
    }
}
