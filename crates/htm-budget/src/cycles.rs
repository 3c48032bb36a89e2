//! Cycles and throughput, from the latencies that the blocks declare.

use htm_blocks::zeta::{Sizes, timing};
use htm_blocks::{Variant, cla};
use htm_config::{ClaConfig, Config, ZetaConfig};
use serde::{Deserialize, Serialize};

use crate::Options;

/// How fast a core is, with full memories and a bus that never waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    /// From one image to the next in a long stream, or of a typical step.
    pub cycles_per_inference: f64,
    /// From an image's first beat in to its last beat out.
    pub latency_cycles: u64,
    /// The clock that was assumed. Only synthesis can say whether it is met.
    pub clock_mhz: f64,
    /// Throughput at that clock.
    pub inferences_per_second: f64,
    /// The size of the training set that was assumed.
    pub training_patterns: usize,
    /// Upper bounds for the phases of training, in order. An inference-only core has none.
    pub training_phases: Vec<Phase>,
    /// An upper bound on all phases, over the number of patterns.
    pub cycles_per_training_pattern: Option<f64>,
    /// Only a streaming core has these.
    #[serde(flatten)]
    pub steps: Option<Steps>,
}

/// The cycles of a streaming core, which depend on what each step learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    /// A step that learns, with a full pool and every column predicted.
    pub cycles_per_step: u64,
    /// No step is faster.
    pub least_cycles_per_step: u64,
    /// No step is slower.
    pub most_cycles_per_step: u64,
    /// From reset until the core takes a step, at most.
    pub clear_cycles: u64,
}

/// One phase of training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    /// Its name.
    pub name: String,
    /// It takes no more cycles than this.
    pub most_cycles: u64,
}

impl Cycles {
    pub(crate) fn new(config: &Config, options: &Options) -> Cycles {
        match config {
            Config::Zeta(zeta) => Cycles::of_zeta(zeta, options),
            Config::Cla(cla) => Cycles::of_cla(cla, options),
        }
    }

    fn of_cla(config: &ClaConfig, options: &Options) -> Cycles {
        let sizes = cla::Sizes::new(config);
        let cla::timing::StepCycles { least, typical, most, .. } =
            cla::timing::StepCycles::new(&sizes);
        Cycles {
            cycles_per_inference: typical as f64,
            latency_cycles: typical,
            clock_mhz: options.clock_mhz,
            inferences_per_second: options.clock_mhz * 1e6 / typical as f64,
            training_patterns: 0,
            training_phases: Vec::new(),
            cycles_per_training_pattern: None,
            steps: Some(Steps {
                cycles_per_step: typical,
                least_cycles_per_step: least,
                most_cycles_per_step: most,
                clear_cycles: cla::timing::clear_cycles(&sizes),
            }),
        }
    }

    fn of_zeta(zeta: &ZetaConfig, options: &Options) -> Cycles {
        let sizes = Sizes::new(zeta, options.variant);
        let (interval, patterns) = (timing::inference_interval(&sizes), options.training_patterns);
        let bound = (options.variant == Variant::Learning)
            .then(|| timing::TrainingBound::new(&sizes, patterns));
        let phases = bound.iter().flat_map(|bound| {
            let timing::TrainingBound { columns, tam, grouping, top } = *bound;
            [("columns", columns), ("tam", tam), ("grouping", grouping), ("top", top)]
        });
        Cycles {
            cycles_per_inference: interval,
            latency_cycles: timing::inference_cycles(&sizes, 1),
            clock_mhz: options.clock_mhz,
            inferences_per_second: options.clock_mhz * 1e6 / interval,
            training_patterns: patterns,
            training_phases: phases
                .map(|(name, most_cycles)| Phase { name: name.to_owned(), most_cycles })
                .collect(),
            cycles_per_training_pattern: bound.map(|bound| bound.total() as f64 / patterns as f64),
            steps: None,
        }
    }
}
