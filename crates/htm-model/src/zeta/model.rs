//! The whole classifier, one step at a time.

use anyhow::{Context, Result, ensure};
use htm_config::{Image, Scan, ZetaConfig};
use rayon::prelude::*;

use super::belief::Beliefs;
use super::grouping::Grouping;
use super::level::{Frame, NodeLevel};
use super::tam::Tam;
use super::top::{TopNode, TopStep};
use super::window::{TRANSLATIONS, Translation, UNMOVED, Windows};
use super::{arg_max, scan};
use crate::normalizer::normalize;
use crate::table::{Table, TableReader};

/// The answer for one image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classification {
    /// The class of highest score; the lowest on a tie.
    pub class: usize,
    /// The raw score of each class.
    pub scores: Vec<i64>,
    /// The normalised belief in each class.
    pub beliefs: Vec<u16>,
    /// No score was positive, so every belief is 0.
    pub no_belief: bool,
}

/// A zeta core. Its steps are defined in any order; [`Self::train`] takes them in the usual one.
///
/// An image is one byte a pixel, in raster order. A step fails, and changes nothing, if the image
/// has the wrong size or the label is no class. A `level` must be one of the config's.
#[derive(Clone, Debug)]
pub struct ZetaModel {
    config: ZetaConfig,
    windows: Windows,
    pub(super) levels: Vec<NodeLevel>,
    pub(super) top: TopNode,
}

impl ZetaModel {
    /// An untrained core, if `config` is legal.
    pub fn new(config: &ZetaConfig) -> Result<Self> {
        config.validate()?;
        Ok(Self {
            config: config.clone(),
            windows: Windows::with_reach(&config.image, &config.levels[0], config.reach().max(1)),
            levels: (0..config.levels.len()).map(|index| NodeLevel::new(config, index)).collect(),
            top: TopNode::new(config),
        })
    }

    /// The config that the core was made from.
    pub fn config(&self) -> &ZetaConfig {
        &self.config
    }

    /// The top columns in use.
    pub fn top_column_count(&self) -> usize {
        self.top.count()
    }

    /// The columns in use in each node of a level.
    pub fn column_counts(&self, level: usize) -> Vec<usize> {
        self.levels[level].nodes.iter().map(|node| node.spatial.count()).collect()
    }

    /// The TAM of one of a level's nodes.
    pub fn tam(&self, level: usize, node: usize) -> &Tam {
        &self.levels[level].nodes[node].tam
    }

    /// Scans an image into a level's column memories.
    pub fn learn_columns(&mut self, level: usize, image: &[u8]) -> Result<()> {
        self.check_image(image)?;
        let frames = self.scan(level, image);
        self.levels[level].learn_columns(&frames);
        Ok(())
    }

    /// Scans an image into a level's `seen` and TAM. Returns the number of TAM updates.
    pub fn learn_tam(&mut self, level: usize, image: &[u8]) -> Result<u64> {
        self.check_image(image)?;
        let winners = self.levels[level].winners(&self.scan(level, image));
        Ok(self.levels[level].learn_tam(&winners))
    }

    /// Forms the temporal groups and the PCG of each node of a level afresh.
    pub fn group(&mut self, level: usize) -> Vec<Grouping> {
        self.levels[level].group(&mut |_| {})
    }

    /// Presents a labelled image to the top node. `pattern` counts from 0 in each epoch.
    pub fn learn_top(
        &mut self,
        image: &[u8],
        label: usize,
        epoch: usize,
        pattern: usize,
    ) -> Result<TopStep> {
        self.check_label(label)?;
        let beliefs = self.level_beliefs(image, self.translation(epoch, pattern))?;
        Ok(self.top.learn(&beliefs, label, epoch))
    }

    /// What the last level tells the top node about an image.
    pub fn level_beliefs(&self, image: &[u8], translation: Translation) -> Result<Beliefs> {
        self.check_image(image)?;
        let last = self.levels.len() - 1;
        Ok(self.levels[last].beliefs(&self.frame(last, image, translation)))
    }

    /// Classifies an image.
    pub fn classify(&self, image: &[u8]) -> Result<Classification> {
        let scores = self.top.scores(&self.level_beliefs(image, UNMOVED)?);
        let beliefs = normalize(&scores, self.config.normalizer.bits);
        Ok(Classification {
            class: arg_max(scores.iter().enumerate()).expect("there are at least two classes"),
            no_belief: beliefs.is_none(),
            beliefs: beliefs.unwrap_or_else(|| vec![0; scores.len()]),
            scores,
        })
    }

    /// Classifies many images, on all of rayon's threads.
    pub fn classify_batch<I: AsRef<[u8]> + Sync>(
        &self,
        images: &[I],
    ) -> Result<Vec<Classification>> {
        self.check_images(images)?;
        images.par_iter().map(|image| self.classify(image.as_ref())).collect()
    }

    /// The whole learned state. `docs/zeta.md` lists the tables.
    pub fn tables(&self) -> Vec<Table> {
        self.levels.iter().flat_map(NodeLevel::tables).chain(self.top.tables()).collect()
    }

    /// The core whose [`Self::tables`] these are, if they have the names, shapes and ranges that
    /// `config` implies.
    pub fn from_tables(config: &ZetaConfig, tables: &[Table]) -> Result<Self> {
        let mut model = Self::new(config)?;
        let mut tables = TableReader::new(tables);
        model.levels.iter_mut().try_for_each(|level| level.read(config, &mut tables))?;
        model.top.read(config, &mut tables)?;
        tables.finish()?;
        Ok(model)
    }

    pub(super) fn translation(&self, epoch: usize, pattern: usize) -> Translation {
        let turn = (epoch + pattern) % TRANSLATIONS.len();
        let top = &self.config.top;
        let moves = top.translate && epoch + top.unmoved_epochs < top.epochs;
        if moves { TRANSLATIONS[turn] } else { UNMOVED }
    }

    /// What a level sees while it scans an image: all of a raster, or each step of a zig-zag.
    pub(super) fn scan(&self, level: usize, image: &[u8]) -> Vec<Frame> {
        let config = &self.config.levels[level];
        if config.scan == Scan::Raster {
            return vec![Frame::Elements(self.windows.scan(image))];
        }
        let moves = scan::horizontal(config.scan_reach).into_iter();
        moves.map(|moved| self.frame(level, image, moved)).collect()
    }

    /// What a level sees of an image, with the levels below it inferring.
    fn frame(&self, level: usize, image: &[u8], translation: Translation) -> Frame {
        let first = Frame::Elements(self.windows.strided(image, translation));
        let pairs = self.levels[..=level].windows(2);
        pairs.fold(first, |frame, pair| pair[1].frame(&pair[0].beliefs(&frame)))
    }

    pub(super) fn check_images(&self, images: &[impl AsRef<[u8]>]) -> Result<()> {
        images.iter().enumerate().try_for_each(|(index, image)| {
            self.check_image(image.as_ref()).with_context(|| format!("image {index}"))
        })
    }

    pub(super) fn check_label(&self, label: usize) -> Result<()> {
        let last = self.config.classes - 1;
        ensure!(label <= last, "the label is {label}, but the config has classes 0 to {last}");
        Ok(())
    }

    fn check_image(&self, image: &[u8]) -> Result<()> {
        let Image { width, height, .. } = self.config.image;
        let pixels = image.len();
        ensure!(
            pixels == width * height,
            "the image has {pixels} pixels, but the config takes {width}x{height}"
        );
        Ok(())
    }
}
