//! The list of the core's blocks, each of which can be made alone.

use std::sync::Arc;

use anyhow::Result;
use netlist::Module;

use super::*;
use crate::bus::{axi_lite, register_file, result_writer, state_port};
use crate::normalizer::Normalizer;

/// A block of the zeta core. The module of the same name tells its ports and latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each block's module describes it")]
pub enum Block {
    FrameBuffer,
    Window,
    ColumnMemory,
    Tam,
    Grouping,
    Pcg,
    BeliefBuffer,
    TopColumns,
    EnergyBuffer,
    ActivationBuffer,
    Pcw,
    Normalizer,
    ResultWriter,
    AxiLite,
    Registers,
    Control,
    StatePort,
}

impl Block {
    /// Every block with its name, in the order of the data's flow.
    pub const ALL: [(Block, &str); 17] = [
        (Block::FrameBuffer, "frame_buffer"),
        (Block::Window, "window"),
        (Block::ColumnMemory, "column_memory"),
        (Block::Tam, "tam"),
        (Block::Grouping, "grouping"),
        (Block::Pcg, "pcg"),
        (Block::BeliefBuffer, "belief_buffer"),
        (Block::TopColumns, "top_columns"),
        (Block::EnergyBuffer, "energy_buffer"),
        (Block::ActivationBuffer, "activation_buffer"),
        (Block::Pcw, "pcw"),
        (Block::Normalizer, "normalizer"),
        (Block::ResultWriter, "result_writer"),
        (Block::AxiLite, "axi_lite"),
        (Block::Registers, "registers"),
        (Block::Control, "control"),
        (Block::StatePort, "state_port"),
    ];

    /// The name of its module, and of its instance in the core.
    pub fn name(self) -> &'static str {
        Block::ALL[self as usize].1
    }

    /// Whether the core of these sizes has it.
    pub fn is_in(self, sizes: &Sizes) -> bool {
        match self {
            Block::Tam | Block::Grouping => sizes.learns,
            Block::BeliefBuffer | Block::TopColumns | Block::EnergyBuffer => !sizes.is_linear(),
            Block::ActivationBuffer => sizes.is_linear(),
            _ => true,
        }
    }

    /// Makes it.
    pub fn build(self, sizes: &Sizes) -> Result<Arc<Module>> {
        let config = sizes.config;
        match self {
            Block::FrameBuffer => frame_buffer::build(sizes),
            Block::Window => window::build(sizes),
            Block::ColumnMemory => column_memory::build(sizes),
            Block::Tam => tam::build(sizes),
            Block::Grouping => grouping::build(sizes),
            Block::Pcg => pcg::build(sizes),
            Block::BeliefBuffer => belief_buffer::build(sizes),
            Block::TopColumns => top_columns::build(sizes),
            Block::EnergyBuffer => energy_buffer::build(sizes),
            Block::ActivationBuffer => activation_buffer::build(sizes),
            Block::Pcw => pcw::build(sizes),
            Block::Normalizer => sizes.normalizer().build(),
            Block::ResultWriter => {
                result_writer::build(config.classes + 1, config.bus.result_bytes_per_beat / 2)
            }
            Block::AxiLite => axi_lite::build(),
            Block::Registers => register_file::build(registers::ALL),
            Block::Control => control::build(sizes),
            Block::StatePort => state_port::build(&sizes.state_tables()),
        }
    }
}

impl Sizes<'_> {
    /// The normalizer of the class scores.
    pub fn normalizer(&self) -> Normalizer {
        Normalizer { scores: self.scores(), bits: self.config.normalizer.bits, tag: self.tag() }
    }
}
