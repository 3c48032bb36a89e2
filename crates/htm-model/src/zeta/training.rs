//! A whole training run: the phases in order.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::ZetaModel;

/// Images that the trained levels take in parallel, before the learner takes them in order.
const BATCH: usize = 256;
/// The same for scans, each of which is many frames.
const SCAN_BATCH: usize = 16;

/// A pass over the training images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A level learns its columns.
    Columns {
        /// Counts from 0.
        level: usize,
    },
    /// A level learns its TAM, and then groups.
    Tam {
        /// Counts from 0.
        level: usize,
    },
    /// The top node learns.
    Top {
        /// Counts from 0.
        epoch: usize,
    },
}

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The pass that took the last image.
    pub phase: Phase,
    /// Images presented so far, over all passes.
    pub done: usize,
    /// Images to present, over all passes.
    pub total: usize,
}

/// What a training run did, summed over all the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TrainingStats {
    /// The levels' columns in use.
    pub columns: usize,
    /// The temporal groups that have a column.
    pub groups: usize,
    /// The columns that no group grew into.
    pub leftovers: usize,
    /// Additions to a pair of the TAM.
    pub tam_updates: u64,
    /// The top columns in use.
    pub top_columns: usize,
    /// Presentations in which some class was within the update margin.
    pub weight_updates: u64,
}

impl ZetaModel {
    /// Runs every phase on `images`, in the order given, calling `progress` after each image.
    /// If an image or a label does not fit the config, nothing is learned.
    pub fn train<I: AsRef<[u8]> + Sync, L: Copy + Into<usize>>(
        &mut self,
        images: &[I],
        labels: &[L],
        progress: impl FnMut(Progress),
    ) -> Result<TrainingStats> {
        self.train_regrouped(images, labels, |_| {}, progress)
    }

    /// The same, to measure what the temporal groups are worth: `shuffle` gets the group of each
    /// column that a node remembers, and may reorder them.
    pub fn train_regrouped<I: AsRef<[u8]> + Sync, L: Copy + Into<usize>>(
        &mut self,
        images: &[I],
        labels: &[L],
        mut shuffle: impl FnMut(&mut [u8]),
        mut progress: impl FnMut(Progress),
    ) -> Result<TrainingStats> {
        let count = images.len();
        ensure!(count == labels.len(), "there are {count} images and {} labels", labels.len());
        self.check_images(images)?;
        for (index, &label) in labels.iter().enumerate() {
            self.check_label(label.into()).with_context(|| format!("image {index}"))?;
        }

        let levels = self.config().levels.iter();
        let firsts: Vec<_> = levels.map(|level| count.min(level.training_images)).collect();
        let epochs = self.config().top.epochs;
        let (mut done, total) = (0, 2 * firsts.iter().sum::<usize>() + epochs * count);
        let mut advance = |phase| {
            done += 1;
            progress(Progress { phase, done, total });
        };

        let mut stats = TrainingStats::default();
        for (level, &first) in firsts.iter().enumerate() {
            for batch in images[..first].chunks(SCAN_BATCH) {
                let frames =
                    batch.par_iter().flat_map_iter(|image| self.scan(level, image.as_ref()));
                let frames: Vec<_> = frames.collect();
                self.levels[level].learn_columns(&frames);
                batch.iter().for_each(|_| advance(Phase::Columns { level }));
            }
            for batch in images[..first].chunks(SCAN_BATCH) {
                let scans = batch.par_iter().map(|image| self.scan(level, image.as_ref()));
                let all: Vec<_> = scans.map(|scan| self.levels[level].winners(&scan)).collect();
                for winners in all {
                    stats.tam_updates += self.levels[level].learn_tam(&winners);
                    advance(Phase::Tam { level });
                }
            }
            for grouping in self.levels[level].group(&mut shuffle) {
                stats.columns += grouping.group_of.len();
                stats.groups += grouping.groups;
                stats.leftovers += grouping.leftovers;
            }
        }

        for epoch in 0..epochs {
            for first in (0..count).step_by(BATCH) {
                let batch = (first..count.min(first + BATCH)).into_par_iter().map(|pattern| {
                    self.level_beliefs(images[pattern].as_ref(), self.translation(epoch, pattern))
                });
                let batch: Vec<_> = batch.collect::<Result<_>>()?;
                for (beliefs, &label) in batch.iter().zip(&labels[first..]) {
                    let step = self.top.learn(beliefs, label.into(), epoch);
                    stats.weight_updates += u64::from(step.refined);
                    advance(Phase::Top { epoch });
                }
            }
        }
        stats.top_columns = self.top_column_count();
        Ok(stats)
    }
}
