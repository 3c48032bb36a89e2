//! How often a classifier is right, in constant memory.

use std::collections::VecDeque;

use htm_model::cla::Output;

use crate::Step;

/// The classes that came true.
#[derive(Clone, Debug)]
pub struct Hits {
    unscored: usize,
    /// The classes that are not due yet.
    pending: VecDeque<Option<u16>>,
    /// The labelled steps for which a class was due.
    pub scored: u64,
    /// Those whose label it was.
    pub correct: u64,
}

impl Hits {
    /// The labels of the first `unscored` steps are not scored.
    pub fn new(horizon: usize, unscored: usize) -> Hits {
        Hits { unscored, pending: vec![None; horizon].into(), scored: 0, correct: 0 }
    }

    /// Takes a step, and the core's answer.
    pub fn add(&mut self, step: &Step, output: &Output) {
        if step.input.reset {
            self.pending.iter_mut().for_each(|class| *class = None);
        }
        self.pending.push_back(output.class.map(|found| found.class));
        let due = self.pending.pop_front().flatten();
        if self.unscored > 0 {
            self.unscored -= 1;
        } else if due.is_some() && step.label.is_some() {
            self.scored += 1;
            self.correct += u64::from(due == step.input.label);
        }
    }

    /// 0 to 1, or `None` if nothing was scored.
    pub fn accuracy(&self) -> Option<f64> {
        (self.scored > 0).then(|| self.correct as f64 / self.scored as f64)
    }
}
