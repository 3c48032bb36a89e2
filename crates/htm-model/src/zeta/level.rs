//! One unsupervised level: its nodes, and which windows each of them sees.

use anyhow::Result;
use htm_config::{BeliefFormat, Level, Nodes, Scan, ZetaConfig};
use rayon::prelude::*;

use super::belief::Beliefs;
use super::grouping::Grouping;
use super::node::Node;
use super::scan;
use super::spatial::View;
use crate::table::{Table, TableReader};

/// What all the windows of a level show at one time, in raster order.
#[derive(Clone, Debug)]
pub(super) enum Frame {
    /// The elements of each window, one after another.
    Elements(Vec<i16>),
    /// The beliefs of each window's children.
    Children(Vec<Beliefs>),
}

/// The nodes of a level.
#[derive(Clone, Debug)]
pub(super) struct NodeLevel {
    index: usize,
    config: Level,
    positions: usize,
    /// The windows in a row of a raster scan.
    scan_width: usize,
    /// For each window above the first level, the positions of its children.
    children: Vec<Vec<usize>>,
    gaussian: Vec<u16>,
    normalizer_bits: u32,
    pub nodes: Vec<Node>,
}

impl NodeLevel {
    pub fn new(config: &ZetaConfig, index: usize) -> Self {
        let level = &config.levels[index];
        let is_gaussian = level.belief.format == BeliefFormat::Probability;
        Self {
            index,
            config: level.clone(),
            positions: config.positions(index),
            scan_width: config.levels[0].window.scan_positions(config.image.width),
            children: if index == 0 { Vec::new() } else { children(config, index) },
            gaussian: if is_gaussian { level.belief.gaussian() } else { Vec::new() },
            normalizer_bits: config.normalizer.bits,
            nodes: vec![Node::new(config, index); config.nodes(index)],
        }
    }

    /// Deals the beliefs of the level below out to the windows.
    pub fn frame(&self, below: &Beliefs) -> Frame {
        Frame::Children(self.children.iter().map(|children| below.of(children)).collect())
    }

    /// `frames` are those of a raster scan or of a horizontal zig-zag, for any number of images.
    pub fn learn_columns(&mut self, frames: &[Frame]) {
        let (elements, nodes) = (self.config.elements(), self.nodes.len());
        self.nodes.par_iter_mut().enumerate().for_each(|(index, node)| {
            for frame in frames {
                let windows = (index..frame.windows(elements)).step_by(nodes);
                windows.for_each(|window| node.learn_column(frame.view(window, elements)));
            }
        });
    }

    /// For each window, its winner in each of one image's `frames`, unless its node is empty.
    pub fn winners(&self, frames: &[Frame]) -> Vec<Vec<usize>> {
        let elements = self.config.elements();
        let in_time = |window: usize| {
            let node = self.node(window);
            frames.iter().filter_map(|frame| node.winner(frame.view(window, elements))).collect()
        };
        (0..frames[0].windows(elements)).map(in_time).collect()
    }

    /// Counts one image's [`Self::winners`]. Returns the number of TAM updates.
    pub fn learn_tam(&mut self, winners: &[Vec<usize>]) -> u64 {
        if self.config.scan == Scan::Raster {
            return self.nodes[0].learn_tam(&winners.concat(), self.scan_width);
        }
        let (order, nodes) = (scan::vertical_order(self.config.scan_reach), self.nodes.len());
        let mut updates = 0;
        for (window, horizontal) in winners.iter().enumerate().filter(|(_, all)| !all.is_empty()) {
            let vertical = order.iter().map(|&step| horizontal[step]).collect();
            for sequence in [horizontal, &vertical] {
                updates += self.nodes[window % nodes].learn_tam(sequence, sequence.len());
            }
        }
        updates
    }

    pub fn group(&mut self, shuffle: &mut impl FnMut(&mut [u8])) -> Vec<Grouping> {
        self.nodes.iter_mut().map(|node| node.group(shuffle)).collect()
    }

    pub fn beliefs(&self, frame: &Frame) -> Beliefs {
        if let (Frame::Elements(windows), [node]) = (frame, &self.nodes[..])
            && let Some(beliefs) = node.beliefs_side_by_side(windows)
        {
            return beliefs;
        }
        let mut beliefs = Beliefs::default();
        for window in 0..self.positions {
            let view = frame.view(window, self.config.elements());
            self.node(window).infer(view, &self.gaussian, self.normalizer_bits, &mut beliefs);
        }
        beliefs
    }

    pub fn tables(&self) -> impl Iterator<Item = Table> {
        self.nodes.iter().enumerate().flat_map(|(index, node)| node.tables(&self.prefix(index)))
    }

    pub fn read(&mut self, config: &ZetaConfig, tables: &mut TableReader) -> Result<()> {
        for node in 0..self.nodes.len() {
            self.nodes[node] = Node::read(config, self.index, &self.prefix(node), tables)?;
        }
        Ok(())
    }

    fn node(&self, window: usize) -> &Node {
        &self.nodes[window % self.nodes.len()]
    }

    fn prefix(&self, node: usize) -> String {
        table_prefix(&self.config, self.index, node)
    }
}

/// What the names of a node's tables start with. `level` is the one at `index`.
pub fn table_prefix(level: &Level, index: usize, node: usize) -> String {
    match level.nodes {
        Nodes::Shared => format!("level{index}"),
        Nodes::PerPosition => format!("level{index}.node{node}"),
    }
}

impl Frame {
    fn windows(&self, elements: usize) -> usize {
        match self {
            Self::Elements(all) => all.len() / elements,
            Self::Children(all) => all.len(),
        }
    }

    fn view(&self, window: usize, elements: usize) -> View<'_> {
        match self {
            Self::Elements(all) => View::Elements(&all[window * elements..][..elements]),
            Self::Children(all) => View::Children(&all[window]),
        }
    }
}

fn children(config: &ZetaConfig, index: usize) -> Vec<Vec<usize>> {
    let (window, columns) = (config.levels[index].window, config.grid(index).1);
    let pitch = config.grid(index - 1).1;
    let of_window = |at: usize| {
        let first = (at / columns * pitch + at % columns) * window.stride;
        (0..window.size.pow(2)).map(|n| first + n / window.size * pitch + n % window.size).collect()
    };
    (0..config.positions(index)).map(of_window).collect()
}
