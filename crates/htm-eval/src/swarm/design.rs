//! One cla design: its name, its score, and the parallelism worth pricing.

use anyhow::Result;
use htm_blocks::cla::Sizes;
use htm_blocks::cla::timing::StepCycles;
use htm_config::{ClaConfig, Config};
use htm_model::ClaModel;
use htm_model::cla::Input;
use htm_stream::{Errors, Hits, Span, Step};

/// A doubling that saves less than this share of the cycles ends the ladder.
const LEAST_SAVING: f64 = 0.1;

/// Its sizes, a hash of its other keys, and its parallelism; fit for a file name.
pub(crate) fn name(config: &ClaConfig) -> String {
    let (pooler, memory) = (&config.layers[0].pooler, &config.layers[0].memory);
    let hash = Config::Cla(widened(config, [1, 1])).id();
    let sizes = format!("c{}-m{}-s{}", pooler.columns, memory.cells, memory.segments);
    format!("{sizes}-{hash:08x}-p{}.{}", pooler.parallel_columns, memory.parallel_segments)
}

fn widened(config: &ClaConfig, [columns, segments]: [usize; 2]) -> ClaConfig {
    let mut config = config.clone();
    config.layers[0].pooler.parallel_columns = columns;
    config.layers[0].memory.parallel_segments = segments;
    config
}

pub(super) fn cycles(config: &ClaConfig) -> f64 {
    StepCycles::new(&Sizes::new(config)).full_pool as f64
}

/// From the serial design up, each doubling whichever width saves more. It goes on while that
/// pays, or while the design takes more than `most_cycles`.
pub(super) fn ladder(config: &ClaConfig, most_cycles: Option<f64>) -> Vec<ClaConfig> {
    let next = |last: &ClaConfig| {
        let layer = &last.layers[0];
        let (columns, segments) = (layer.pooler.parallel_columns, layer.memory.parallel_segments);
        let wider =
            [[2 * columns, segments], [columns, 2 * segments]].map(|it| widened(config, it));
        let legal = wider.into_iter().filter(|wider| wider.validate().is_ok());
        let is_slow = most_cycles.is_some_and(|most| cycles(last) > most);
        let bound = cycles(last) * if is_slow { 1.0 } else { 1.0 - LEAST_SAVING };
        legal.min_by(|a, b| cycles(a).total_cmp(&cycles(b))).filter(|wider| cycles(wider) < bound)
    };
    std::iter::successors(Some(widened(config, [1, 1])), next).collect()
}

/// The steps that every design runs over.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The steps to learn from.
    pub training: &'a [Step],
    /// The steps after them, to score on. A predictor goes on learning; a classifier does not.
    pub validation: &'a [Step],
    /// The range of the first field.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    pub accuracy: f64,
    /// A predictor's, and that of forecasting no change.
    pub errors: Option<(f64, f64)>,
}

impl Trial<'_> {
    /// `places` says which of the steps' values are the config's fields.
    pub(super) fn score(&self, config: &ClaConfig, places: &[usize]) -> Result<Score> {
        let (mut model, unscored) = (ClaModel::new(config)?, self.training.len());
        let mut errors = config.horizons().first().map(|&ahead| Errors::new(ahead, unscored));
        let mut hits = Hits::new(config.classifier.map_or(0, |it| it.horizon), unscored);
        for (at, step) in self.training.iter().chain(self.validation).enumerate() {
            let values = places.iter().map(|&place| step.input.values[place].clone()).collect();
            let input = Input { values, learn: at < unscored || errors.is_some(), ..step.input };
            let output = model.step(&input)?;
            hits.add(step, output);
            if let Some(errors) = &mut errors {
                errors.add(step.number(), self.span.value(output.predictions[0]));
            }
        }
        let score = match errors {
            Some(errors) => errors.mean_absolute().zip(errors.of_persistence()).map(|errors| {
                let (low, high) = self.span.ends();
                Score { accuracy: (1.0 - errors.0 / (high - low)).max(0.0), errors: Some(errors) }
            }),
            None => hits.accuracy().map(|accuracy| Score { accuracy, errors: None }),
        };
        score.ok_or_else(|| {
            anyhow::anyhow!("the held-out rows have nothing to score; raise --holdout")
        })
    }
}
