//! The list of the core's blocks, each of which can be made alone.

use std::sync::Arc;

use anyhow::Result;
use htm_config::TopKind;
use netlist::Module;

use super::*;
use crate::bus::{axi_lite, register_file, result_writer, state_port};
use crate::normalizer::Normalizer;
use crate::parts::wiring::prefixed;

/// A block of the zeta core. The module of the same name tells its ports and latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each block's module describes it")]
pub enum Block {
    FrameBuffer,
    Window,
    Nodes,
    Node,
    ColumnMemory,
    Tam,
    Grouping,
    Pcg,
    BeliefBuffer,
    TopColumns,
    EnergyBuffer,
    ActivationBuffer,
    Pcw,
    NearestColumns,
    ClassCounts,
    Normalizer,
    ResultWriter,
    AxiLite,
    Registers,
    Control,
    StatePort,
}

impl Block {
    /// Every block with its name, in the order of the data's flow.
    pub const ALL: [(Block, &str); 21] = [
        (Block::FrameBuffer, "frame_buffer"),
        (Block::Window, "window"),
        (Block::Nodes, "nodes"),
        (Block::Node, "node"),
        (Block::ColumnMemory, "column_memory"),
        (Block::Tam, "tam"),
        (Block::Grouping, "grouping"),
        (Block::Pcg, "pcg"),
        (Block::BeliefBuffer, "belief_buffer"),
        (Block::TopColumns, "top_columns"),
        (Block::EnergyBuffer, "energy_buffer"),
        (Block::ActivationBuffer, "activation_buffer"),
        (Block::Pcw, "pcw"),
        (Block::NearestColumns, "nearest_columns"),
        (Block::ClassCounts, "class_counts"),
        (Block::Normalizer, "normalizer"),
        (Block::ResultWriter, "result_writer"),
        (Block::AxiLite, "axi_lite"),
        (Block::Registers, "registers"),
        (Block::Control, "control"),
        (Block::StatePort, "state_port"),
    ];

    /// Its name in the first level.
    pub fn name(self) -> &'static str {
        Block::ALL[self as usize].1
    }

    /// The name of its module, and of its instance in the core, for the level of `sizes`.
    pub fn name_in(self, sizes: &Sizes) -> String {
        self.prefix(sizes) + self.name()
    }

    fn prefix(self, sizes: &Sizes) -> String {
        let is_upper = self.is_of_a_level() && sizes.index > 0;
        if is_upper { format!("level{}_", sizes.index) } else { String::new() }
    }

    fn is_of_a_level(self) -> bool {
        (Block::Window..=Block::BeliefBuffer).contains(&self)
    }

    /// Whether the core of these sizes has it, in their level.
    pub fn is_in(self, sizes: &Sizes) -> bool {
        let top = sizes.config.top.kind;
        match self {
            Block::Nodes | Block::Node => sizes.is_per_position(),
            Block::Tam | Block::Grouping => sizes.learns,
            Block::BeliefBuffer => !sizes.is_last() || top != TopKind::Linear,
            Block::TopColumns | Block::EnergyBuffer => top == TopKind::Columns,
            Block::ActivationBuffer => top == TopKind::Linear,
            Block::Pcw => top != TopKind::Nearest,
            Block::NearestColumns | Block::ClassCounts => top == TopKind::Nearest,
            _ => true,
        }
    }

    /// Makes it, for the level of `sizes` if each level has one.
    pub fn build(self, sizes: &Sizes) -> Result<Arc<Module>> {
        let (config, last) = (sizes.config, &sizes.last());
        let module = match self {
            Block::FrameBuffer => frame_buffer::build(sizes),
            Block::Window => match sizes.below() {
                Some(below) => child_window::build(sizes, &below),
                None => window::build(sizes),
            },
            // These name themselves, since their blocks already have the level's prefix.
            Block::Nodes => return nodes::build(sizes),
            Block::Node => return nodes::build_one(sizes),
            Block::ColumnMemory => column_memory::build(sizes),
            Block::Tam => tam::build(sizes),
            Block::Grouping => grouping::build(sizes),
            Block::Pcg => pcg::build(sizes),
            Block::BeliefBuffer => belief_buffer::build(sizes),
            Block::TopColumns => top_columns::build(last),
            Block::EnergyBuffer => energy_buffer::build(last),
            Block::ActivationBuffer => activation_buffer::build(last),
            Block::Pcw => pcw::build(last),
            Block::NearestColumns => nearest_columns::build(last),
            Block::ClassCounts => class_counts::build(last),
            Block::Normalizer => sizes.normalizer().build(),
            Block::ResultWriter => {
                result_writer::build(config.classes + 1, config.bus.result_bytes_per_beat / 2)
            }
            Block::AxiLite => axi_lite::build(),
            Block::Registers => register_file::build(registers::ALL),
            Block::Control => control::build(sizes),
            Block::StatePort => {
                let (tables, copies): (Vec<_>, Vec<_>) = sizes.table_bundles().into_iter().unzip();
                state_port::build_with_copies(&tables, &copies)
            }
        };
        Ok(prefixed(&self.prefix(sizes), module?))
    }
}

/// A dotted path below the core, without its level and node: `level1_nodes.node3.tam` is `tam`.
pub fn in_any_node(path: &str) -> &str {
    let after = |text, start, end| {
        let (number, rest) = str::strip_prefix(text, start)?.split_once(end)?;
        number.parse::<usize>().ok().map(|_| rest)
    };
    let path = after(path, "level", '_').unwrap_or(path);
    after(path, "nodes.node", '.').unwrap_or(path)
}

impl<'c> Sizes<'c> {
    /// The core's blocks, each with the sizes to make it from, in the order of the data's flow.
    pub fn blocks(&self) -> Vec<(Block, Sizes<'c>)> {
        let all = Block::ALL.map(|(block, _)| block);
        let (of_levels, others): (Vec<Block>, Vec<Block>) =
            all.iter().partition(|block| block.is_of_a_level());
        let mut blocks: Vec<_> = others.into_iter().map(|block| (block, self.at(0))).collect();
        let levels =
            self.levels().flat_map(|level| of_levels.iter().map(move |&block| (block, level)));
        blocks.splice(1..1, levels);
        blocks.retain(|(block, sizes)| Block::is_in(*block, sizes));
        blocks
    }

    /// The normalizer of the class scores.
    pub fn normalizer(&self) -> Normalizer {
        Normalizer { scores: self.scores(), bits: self.config.normalizer.bits, tag: self.tag() }
    }
}
