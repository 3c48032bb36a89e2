//! The search for cla configs, by a swarm of particles that move between the values of knobs.

pub(crate) mod design;
mod knobs;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use htm_budget::{Options, Tech, estimate};
use htm_config::{ClaConfig, Config};
use htm_stream::is_orderless;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::Value;

use self::design::Score;
pub use self::design::Trial;
pub use self::knobs::{Knob, with_time_fields};
use crate::explorer::{Progress, Question};
use crate::search::front;
use crate::{Goals, MAX_CAPACITIES, Point, Search, in_parallel};

const PARTICLES: usize = 8;
/// The draws that a particle gets to find a legal design that is new.
const ATTEMPTS: usize = 200;

/// A value's index for each knob.
type Place = Vec<usize>;

struct Visit {
    place: Place,
    /// At the least parallelism that keeps the limit on cycles.
    point: Point,
    /// `None` if the hardware breaks a limit, so that the design was not run.
    score: Option<Score>,
}

/// A search for cla configs.
pub struct Swarm<'a> {
    question: Question<'a>,
    /// Knobs that replace the usual ones. With none, the usual ones are turned.
    pub knobs: Vec<Knob>,
    /// The most designs to try.
    pub trials: usize,
    /// Decides the particles' moves.
    pub seed: u64,
}

impl<'a> Swarm<'a> {
    /// Checks the question.
    pub fn new(
        base: &'a Config,
        tech: &'a Tech,
        options: Options,
        goals: Goals,
    ) -> Result<Swarm<'a>> {
        let config = base.cla()?;
        ensure!(
            config.predictor.is_some() || config.classifier.is_some(),
            "{} has neither a predictor nor a classifier, so there is nothing to score",
            config.name
        );
        let question = Question::new(base, tech, options, goals)?;
        Ok(Swarm { question, knobs: Vec::new(), trials: 96, seed: 1 })
    }

    /// Searches on all of rayon's threads. The result does not depend on their number. The
    /// trial's steps are those of [`with_time_fields`].
    pub fn run(&self, trial: Trial, progress: Progress) -> Result<Search> {
        ensure!(
            (1..=MAX_CAPACITIES).contains(&self.trials),
            "a search makes 1 to {MAX_CAPACITIES} trials"
        );
        let ground = Ground::new(self, trial)?;
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut visits = Vec::<Visit>::new();
        while visits.len() < self.trials {
            let mut places = Vec::<Place>::new();
            for particle in 0..PARTICLES.min(self.trials - visits.len()) {
                let is_new = |place: &Place| {
                    !places.contains(place) && visits.iter().all(|v| v.place != *place)
                };
                let moves =
                    (0..ATTEMPTS).map(|_| self.next_place(&ground, &visits, particle, &mut random));
                let mut moves = [ground.start.clone()].into_iter().chain(moves);
                let found = moves.find(|place| is_new(place) && ground.config(place).is_ok());
                places.extend(found);
            }
            if places.is_empty() {
                break;
            }
            let report = |stage: &str, done, _| progress(stage, visits.len() + done, self.trials);
            let new = in_parallel("swarming", &places, &report, |place| {
                self.visit(&ground, place, trial)
            })?;
            visits.extend(new);
        }
        self.conclude(&visits, trial, progress)
    }

    /// Each knob follows the particle's own best place or the swarm's, and now and then moves.
    fn next_place(
        &self,
        ground: &Ground,
        visits: &[Visit],
        particle: usize,
        random: &mut ChaCha8Rng,
    ) -> Place {
        let by_cost = |a: &&Visit, b: &&Visit| {
            self.cost(a, particle).partial_cmp(&self.cost(b, particle)).expect("figures are finite")
        };
        let own = visits.iter().skip(particle).step_by(PARTICLES).min_by(by_cost);
        let mut below = |bound: usize| random.next_u32() as usize % bound;
        let turn = |(at, knob): (usize, &Knob)| {
            let choices = knob.values.len();
            let Some((own, best)) = own.zip(visits.iter().min_by(by_cost)) else {
                return below(choices);
            };
            let followed = if below(4) == 0 { own.place[at] } else { best.place[at] };
            match below(2 * ground.knobs.len().max(2)) {
                0 => followed.saturating_sub(1),
                1 => (followed + 1).min(choices - 1),
                2 | 3 => below(choices),
                _ => followed,
            }
        };
        ground.knobs.iter().enumerate().map(turn).collect()
    }

    /// First how far the limits are missed. Then the loss, which every other particle weighs
    /// against size, so that the swarm spreads along the front.
    fn cost(&self, Visit { point, score, .. }: &Visit, particle: usize) -> [f64; 3] {
        let misses = self.question.hardware().into_iter().map(|limit| limit.excess(point));
        let loss = score.map_or(1.0, |score| 1.0 - score.accuracy);
        let weight =
            [1.0, point.size().sqrt().sqrt().sqrt(), 1.0, point.size().sqrt()][particle % 4];
        [misses.fold(0.0, f64::max), loss * weight, point.size()]
    }

    fn visit(&self, ground: &Ground, place: &Place, trial: Trial) -> Result<Visit> {
        let (config, places) = ground.config(place)?;
        let most = self.question.goals.limits.cycles_per_inference;
        let ladder = design::ladder(&config, most);
        let fast_enough =
            ladder.iter().find(|rung| most.is_none_or(|most| design::cycles(rung) <= most));
        let point = self.price(fast_enough.unwrap_or(&ladder[ladder.len() - 1]))?;
        let fits = self.question.hardware().iter().all(|limit| limit.is_kept_by(&point));
        let score = fits.then(|| trial.score(&config, &places)).transpose()?;
        Ok(Visit { place: place.clone(), point: scored(point, score), score })
    }

    fn price(&self, config: &ClaConfig) -> Result<Point> {
        let (name, config) = (design::name(config), Config::Cla(config.clone()));
        let estimate = estimate(&config, self.question.tech, &self.question.options);
        let estimate = estimate.with_context(|| name.clone())?;
        Ok(Point::named(name, config, &estimate))
    }

    /// Prices the faster forms of the designs that no other beats.
    fn conclude(&self, visits: &[Visit], trial: Trial, progress: Progress) -> Result<Search> {
        let run = visits.iter().filter_map(|visit| Some((&visit.point.name, visit.score?)));
        let scores: BTreeMap<_, _> = run.collect();
        let mut points: Vec<_> = visits.iter().map(|visit| visit.point.clone()).collect();
        let mut faster = Vec::new();
        for point in
            front(points.iter().filter(|p| scores.contains_key(&p.name)).cloned().collect())
        {
            let ladder = design::ladder(
                point.config.cla()?,
                self.question.goals.limits.cycles_per_inference,
            );
            let rungs =
                ladder.into_iter().filter(|rung| design::cycles(rung) < point.cycles_per_inference);
            faster.extend(rungs.map(|rung| (rung, scores[&point.name])));
        }
        points.extend(in_parallel("pricing", &faster, progress, |(rung, score)| {
            Ok(scored(self.price(rung)?, Some(*score)))
        })?);
        let hardware = self.question.hardware();
        let fitting =
            points.iter().filter(|point| hardware.iter().all(|limit| limit.is_kept_by(point)));
        let sizes = [trial.training.len(), trial.validation.len()];
        Ok(Search {
            persistence_error: scores.values().find_map(|score| Some(score.errors?.1)),
            ..self.question.answer(&points, fitting.cloned().collect(), scores.len(), sizes)
        })
    }
}

fn scored(point: Point, score: Option<Score>) -> Point {
    let Some(Score { accuracy, errors }) = score else { return point };
    Point { accuracy, error: errors.map(|errors| errors.0), ..point }
}

/// Where the particles move.
struct Ground {
    wide: Value,
    knobs: Vec<Knob>,
    /// The base config, where that is among the knobs' values.
    start: Place,
}

impl Ground {
    fn new(swarm: &Swarm, trial: Trial) -> Result<Ground> {
        let base = swarm.question.base.cla()?;
        let mut wide = with_time_fields(base);
        wide.description = format!("Found by htmgen explore, starting from {}", base.name);
        (wide.layers[0].pooler.parallel_columns, wide.layers[0].memory.parallel_segments) = (1, 1);
        let is_usual = swarm.knobs.is_empty();
        let mut knobs =
            if is_usual { knobs::usual(base, trial.training) } else { swarm.knobs.clone() };
        if !is_usual {
            wide.fields.truncate(base.fields.len());
        }
        let (given, mut start) = (swarm.question.base.to_value(), Vec::new());
        for knob in &mut knobs {
            // A key that is not written has the first of its usual values.
            let own = given.pointer(&knob.pointer()).unwrap_or(&knob.values[0]).clone();
            if is_usual && !knob.values.contains(&own) {
                knob.values.push(own.clone());
            }
            start.push(knob.values.iter().position(|value| *value == own).unwrap_or(0));
        }
        let ground = Ground { wide: Config::Cla(wide).to_value(), knobs, start };
        for (at, knob) in swarm.knobs.iter().enumerate() {
            for (choice, value) in knob.values.iter().enumerate() {
                let mut place = ground.start.clone();
                place[at] = choice;
                let option = || format!("--try {}={value}", knob.key);
                let (config, _) = ground.config(&place).with_context(option)?;
                ensure!(
                    is_orderless(&config) == is_orderless(base),
                    "{} changes whether the rows are shuffled, which all designs share; use --set",
                    option()
                );
            }
        }
        Ok(ground)
    }

    fn config(&self, place: &Place) -> Result<(ClaConfig, Vec<usize>)> {
        knobs::turned(&self.wide, &self.knobs, place)
    }
}
