//! The search: price every candidate, and train only the capacities that can keep the limits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use htm_blocks::Variant;
use htm_budget::{Options, Tech, estimate};
use htm_config::Config;
use htm_data::Dataset;
use rayon::prelude::*;

use crate::search::front;
use crate::{Candidate, Confusion, Goals, Miss, Point, SEARCH_VERSION, Search, Space};

/// Told a stage's name, its steps done and its steps in all, from any thread.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// A search that is ready to run.
pub struct Explorer<'a> {
    base: &'a Config,
    tech: &'a Tech,
    options: Options,
    goals: Goals,
    candidates: Vec<Candidate>,
}

impl<'a> Explorer<'a> {
    /// Checks the question, and lists its candidates.
    pub fn new(
        base: &'a Config,
        space: &Space,
        tech: &'a Tech,
        options: Options,
        goals: Goals,
    ) -> Result<Explorer<'a>> {
        let is_share = goals.accuracy.is_none_or(|accuracy| (0.0..=1.0).contains(&accuracy));
        ensure!(is_share, "the least accuracy must be from 0 to 1");
        let candidates =
            space.candidates(base, options.variant, goals.limits.cycles_per_inference)?;
        // Refuses a limit on what this tech does not count.
        goals.limits.exceeded(&estimate(&candidates[0].config, tech, &options)?)?;
        Ok(Explorer { base, tech, options, goals, candidates })
    }

    /// Every design that the search will price.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// Searches on all of rayon's threads. The result does not depend on their number.
    pub fn run(&self, train: &Dataset, validation: &Dataset, progress: Progress) -> Result<Search> {
        let hardware = Goals { accuracy: None, ..self.goals }.list();
        let priced = in_parallel("pricing", &self.candidates, progress, |candidate| {
            let estimate = estimate(&candidate.config, self.tech, &self.options);
            Ok(Point::new(candidate, &estimate.with_context(|| candidate.name.clone())?, 0.0))
        })?;
        let fitting = self.candidates.iter().zip(&priced);
        let fitting: Vec<_> =
            fitting.filter(|(_, point)| hardware.iter().all(|l| l.is_kept_by(point))).collect();

        let distinct = fitting.iter().map(|(candidate, _)| (candidate.capacity, &candidate.config));
        let distinct: Vec<_> = distinct.collect::<BTreeMap<_, _>>().into_iter().collect();
        let accuracies = in_parallel("training", &distinct, progress, |&(capacity, config)| {
            let config = config.zeta()?;
            Ok((capacity, Confusion::new(&crate::train(config, train)?, validation)?.accuracy()))
        })?;
        let accuracies = BTreeMap::from_iter(accuracies);
        let scored = fitting.iter().map(|&(candidate, point)| Point {
            accuracy: accuracies[&candidate.capacity],
            ..point.clone()
        });
        let (scored, limits) = (scored.collect::<Vec<_>>(), self.goals.list());
        let within = scored.iter().filter(|point| limits.iter().all(|l| l.is_kept_by(point)));
        let within: Vec<_> = within.cloned().collect();

        Ok(Search {
            version: SEARCH_VERSION,
            tech: self.tech.name.clone(),
            clock_mhz: self.options.clock_mhz,
            inference_only: self.options.variant == Variant::InferenceOnly,
            training_images: train.len(),
            validation_images: validation.len(),
            designs: priced.len(),
            trained: accuracies.len(),
            within_limits: within.len(),
            misses: match (scored.is_empty(), within.is_empty()) {
                (true, _) => Miss::find(&hardware, &priced),
                (_, true) => Miss::find(&limits, &scored),
                _ => Vec::new(),
            },
            front: front(within),
            limits,
            base: self.base.clone(),
        })
    }
}

/// Works on all of rayon's threads, and gives the results in order.
pub fn in_parallel<T: Sync, R: Send>(
    stage: &str,
    items: &[T],
    progress: Progress,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let done = AtomicUsize::new(0);
    let results = items.par_iter().with_max_len(1).map(|item| {
        let result = work(item);
        progress(stage, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
        result
    });
    // Collected in order first, so that the error too is the same on any number of threads.
    results.collect::<Vec<_>>().into_iter().collect()
}
