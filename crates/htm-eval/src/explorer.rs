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
use crate::{Candidate, Confusion, Goals, Limit, Miss, Point, SEARCH_VERSION, Search, Space, Unit};

/// Told a stage's name, its steps done and its steps in all, from any thread.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// What a search of either family is asked.
pub(crate) struct Question<'a> {
    pub base: &'a Config,
    pub tech: &'a Tech,
    pub options: Options,
    pub goals: Goals,
}

impl<'a> Question<'a> {
    pub fn new(base: &'a Config, tech: &'a Tech, options: Options, goals: Goals) -> Result<Self> {
        let is_share = goals.accuracy.is_none_or(|accuracy| (0.0..=1.0).contains(&accuracy));
        ensure!(is_share, "the least accuracy must be from 0 to 1");
        match base.cla().is_ok_and(|config| config.predictor.is_some()) {
            true => ensure!(goals.accuracy.is_none(), "a predictor is limited by --max-error"),
            false => ensure!(goals.error.is_none(), "a classifier is limited by --min-accuracy"),
        }
        // Refuses a limit on what this tech does not count.
        goals.limits.exceeded(&estimate(base, tech, &options)?)?;
        Ok(Question { base, tech, options, goals })
    }

    /// The limits that need no run.
    pub fn hardware(&self) -> Vec<Limit> {
        Goals { accuracy: None, error: None, ..self.goals }.list(Unit::of(self.base))
    }

    /// `scored` are those of the `priced` points that keep the limits on hardware.
    pub fn answer(
        &self,
        priced: &[Point],
        scored: Vec<Point>,
        trained: usize,
        [training, validation]: [usize; 2],
    ) -> Search {
        let limits = self.goals.list(Unit::of(self.base));
        let within = scored.iter().filter(|point| limits.iter().all(|l| l.is_kept_by(point)));
        let within: Vec<_> = within.cloned().collect();
        Search {
            version: SEARCH_VERSION,
            tech: self.tech.name.clone(),
            clock_mhz: self.options.clock_mhz,
            inference_only: self.options.variant == Variant::InferenceOnly,
            training_images: training,
            validation_images: validation,
            persistence_error: None,
            designs: priced.len(),
            trained,
            within_limits: within.len(),
            misses: match (scored.is_empty(), within.is_empty()) {
                (true, _) => Miss::find(&self.hardware(), priced),
                (_, true) => Miss::find(&limits, &scored),
                _ => Vec::new(),
            },
            front: front(within),
            limits,
            base: self.base.clone(),
        }
    }
}

/// A search for zeta configs that is ready to run.
pub struct Explorer<'a> {
    question: Question<'a>,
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
        let candidates =
            space.candidates(base, options.variant, goals.limits.cycles_per_inference)?;
        Ok(Explorer { question: Question::new(base, tech, options, goals)?, candidates })
    }

    /// Every design that the search will price.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// Searches on all of rayon's threads. The result does not depend on their number.
    pub fn run(&self, train: &Dataset, validation: &Dataset, progress: Progress) -> Result<Search> {
        let hardware = self.question.hardware();
        let priced = in_parallel("pricing", &self.candidates, progress, |candidate| {
            let estimate = estimate(&candidate.config, self.question.tech, &self.question.options);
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
        let sizes = [train.len(), validation.len()];
        Ok(self.question.answer(&priced, scored.collect(), accuracies.len(), sizes))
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
