//! The result of a search, and its file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use htm_budget::Estimate;
use htm_config::Config;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Candidate, Figure, Limit, Miss};

/// The newest search format that this build reads, and the one it writes.
pub const SEARCH_VERSION: u64 = 1;
/// What a saved search starts with.
pub const SEARCH_MARK: &str = "{\n  \"htmgen_search\": ";

const MAX_FILE_BYTES: u64 = 64 << 20;
const NOT_A_SEARCH: &str = "it is not a search from `htmgen explore`";

/// One design and its figures. Accuracy is simulated with the model; the rest is calculated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Its capacity and parallelism, fit for a file name.
    pub name: String,
    /// Logic and memories; `None` on an FPGA.
    pub area_um2: Option<f64>,
    /// Four-input LUTs; `None` in a cell library.
    pub luts: Option<u64>,
    /// Block RAMs; `None` in a cell library.
    pub block_rams: Option<u64>,
    /// All learned state and buffers.
    pub memory_bits: u64,
    /// From one image to the next in a long stream.
    pub cycles_per_inference: f64,
    /// Throughput at the search's clock.
    pub inferences_per_second: f64,
    /// On the validation data, 0 to 1. A predictor's is 1 less its error over the range.
    pub accuracy: f64,
    /// A predictor's mean absolute error, at its first horizon.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// Each block's area in um2, or its LUTs.
    pub blocks: BTreeMap<String, u64>,
    /// Ready for any command.
    pub config: Config,
}

impl Point {
    /// A candidate with its figures.
    pub fn new(candidate: &Candidate, estimate: &Estimate, accuracy: f64) -> Point {
        Point {
            accuracy,
            ..Point::named(candidate.name.clone(), candidate.config.clone(), estimate)
        }
    }

    /// A design that has been priced, and not yet scored.
    pub(crate) fn named(name: String, config: Config, estimate: &Estimate) -> Point {
        let Estimate { budget, cycles } = estimate;
        let blocks = budget.blocks.iter().map(|block| {
            let size = block.resources.area_um2().round() as u64 + block.resources.luts;
            (block.name.clone(), size)
        });
        Point {
            name,
            area_um2: budget.area_um2,
            luts: budget.luts,
            block_rams: budget.block_rams,
            memory_bits: budget.memory_bits,
            cycles_per_inference: cycles.cycles_per_inference,
            inferences_per_second: cycles.inferences_per_second,
            accuracy: 0.0,
            error: None,
            blocks: blocks.collect(),
            config,
        }
    }

    /// Its area in um2, or its LUTs.
    pub fn size(&self) -> f64 {
        self.size_figure().of(self).unwrap_or(0.0)
    }

    /// Which of the two [`Self::size`] is.
    pub fn size_figure(&self) -> Figure {
        if self.luts.is_some() { Figure::Luts } else { Figure::AreaUm2 }
    }

    /// What it was scored by.
    pub fn score_figure(&self) -> Figure {
        if self.error.is_some() { Figure::Error } else { Figure::Accuracy }
    }

    /// What a search minimises.
    fn costs(&self) -> [f64; 4] {
        let block_rams = self.block_rams.unwrap_or(0) as f64;
        [self.size(), block_rams, self.cycles_per_inference, -self.accuracy]
    }
}

/// The points that no other beats, smallest first. Of equal points, the first is kept.
pub(crate) fn front(mut points: Vec<Point>) -> Vec<Point> {
    // In this order, whatever beats a point comes before it.
    points.sort_by(|a, b| a.costs().partial_cmp(&b.costs()).expect("figures are finite"));
    let mut front = Vec::<Point>::new();
    for point in points {
        let is_as_good =
            |kept: &Point| kept.costs().iter().zip(point.costs()).all(|(&a, b)| a <= b);
        if !front.iter().any(is_as_good) {
            front.push(point);
        }
    }
    front
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// The format's version.
    #[serde(rename = "htmgen_search")]
    pub version: u64,
    /// The name of the tech.
    pub tech: String,
    /// The clock that was assumed.
    pub clock_mhz: f64,
    /// Whether the designs leave out the learning hardware.
    pub inference_only: bool,
    /// The limits that every point of the front keeps.
    pub limits: Vec<Limit>,
    /// The images that each capacity learned.
    pub training_images: usize,
    /// The images that it was scored on.
    pub validation_images: usize,
    /// For predictors, the mean absolute error there of forecasting no change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub persistence_error: Option<f64>,
    /// The designs that were priced.
    pub designs: usize,
    /// The capacities that were trained.
    pub trained: usize,
    /// The designs that keep the limits.
    pub within_limits: usize,
    /// Those of them that no other beats, smallest first.
    pub front: Vec<Point>,
    /// The limits that bind, if the front is empty.
    pub misses: Vec<Miss>,
    /// The config that the search started from.
    pub base: Config,
}

impl Search {
    /// The standard error of the best accuracy, as a share. Two more images, one right and one
    /// wrong, keep it above 0 on a perfect score.
    pub fn sampling_error(&self) -> f64 {
        let best = self.front.iter().map(|point| point.accuracy).fold(0.0, f64::max);
        let images = self.validation_images as f64;
        let share = (best * images + 1.0) / (images + 2.0);
        (share * (1.0 - share) / (images + 2.0)).sqrt()
    }

    /// As parsed JSON.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a search is plain data")
    }

    /// The file's text.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.to_value())
    }

    /// Reads and checks a saved search.
    pub fn load(path: &Path) -> Result<Search> {
        let load = || {
            let mut text = String::new();
            File::open(path)?.take(MAX_FILE_BYTES).read_to_string(&mut text)?;
            Search::from_json(&text)
        };
        load().with_context(|| format!("cannot load the search {}", path.display()))
    }

    /// Reads and checks a saved search's text.
    pub fn from_json(text: &str) -> Result<Search> {
        let text = text.trim_start_matches('\u{feff}');
        let value: Value = serde_json::from_str(text).context(NOT_A_SEARCH)?;
        let version = value["htmgen_search"].as_u64().context(NOT_A_SEARCH)?;
        ensure!(version <= SEARCH_VERSION, "its version, {version}, needs a newer htmgen");
        let search: Search = serde_json::from_value(value)?;
        search.base.validate().context("base")?;
        for point in &search.front {
            let Point { name, accuracy, cycles_per_inference, .. } = point;
            point.config.validate().with_context(|| format!("design {name:?}"))?;
            let own_name = match &point.config {
                Config::Zeta(config) => Candidate::new(config.clone()).name,
                Config::Cla(config) => crate::swarm::design::name(config),
            };
            // A name becomes a path, so it may be nothing but its config's own.
            ensure!(*name == own_name, "{name:?} is not its design's name");
            let is_sound = (0.0..=1.0).contains(accuracy) && *cycles_per_inference >= 1.0;
            ensure!(is_sound && point.size() >= 1.0, "design {name} has impossible figures");
        }
        Ok(search)
    }
}
