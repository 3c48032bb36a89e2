//! Cycles and throughput, from the latencies that the blocks declare.

use htm_blocks::Variant;
use htm_blocks::zeta::{Sizes, timing};
use htm_config::Config;
use serde::{Deserialize, Serialize};

use crate::Options;

/// How fast a core is, with full memories and a bus that never waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    /// From one image to the next in a long stream.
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
        let zeta = config.zeta().expect("only zeta cores have a design to estimate");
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
        }
    }
}
