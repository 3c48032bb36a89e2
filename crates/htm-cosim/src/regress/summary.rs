//! What a regression found.

use std::time::Duration;

use anyhow::Result;
use htm_config::Config;
use netlist_sim::Coverage;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::{Report, Variant};

/// One case that has run.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// With the seed, it decides the whole case.
    pub index: usize,
    /// The core's config.
    pub config: Config,
    /// Whether the core learns.
    pub variant: Variant,
    /// What was compared, and the mismatch if there is one.
    pub report: Report,
    /// The mismatch as text, or why the core could not be built or run.
    pub failure: Option<String>,
    /// The shell command that runs this case alone.
    pub replay: String,
    /// Building and running.
    pub time: Duration,
}

/// A whole regression.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The seed of every case.
    pub seed: u64,
    /// In the order of their indices.
    pub outcomes: Vec<Outcome>,
    /// Of all cases together. [`Coverage::missed`] lists what none of them reached.
    pub coverage: Coverage,
}

impl Summary {
    /// The cases that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.failure.is_some())
    }

    /// How many failed.
    pub fn failed(&self) -> usize {
        self.failures().count()
    }

    /// How many passed.
    pub fn passed(&self) -> usize {
        self.outcomes.len() - self.failed()
    }

    /// JUnit XML. A failure holds its replay command and its config.
    pub fn junit(&self) -> Result<String> {
        let name = format!("regress.seed_{}", self.seed);
        let mut suite = TestSuite::new(name.as_str());
        for Outcome { index, config, failure, replay, time, .. } in &self.outcomes {
            let mut status = TestCaseStatus::success();
            if let Some(failure) = failure {
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_message(failure.as_str());
                status
                    .set_description(format!("{failure}\nreplay: {replay}\n{}", config.to_json()));
            }
            let mut case = TestCase::new(format!("case_{index}"), status);
            case.set_classname(name.as_str()).set_time(*time);
            suite.add_test_case(case);
        }
        let mut report = quick_junit::Report::new("htmgen");
        report.add_test_suite(suite);
        Ok(report.to_string()?)
    }
}
