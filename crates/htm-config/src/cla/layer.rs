//! A layer: its spatial pooler and its temporal memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Inputs;
use crate::zeta::keys::is_default;

/// Input bits in, active columns and cells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// What a layer above the first takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Inputs")]
    pub inputs: Option<Inputs>,
    /// The spatial pooler.
    pub pooler: Pooler,
    /// The temporal memory.
    pub memory: Memory,
}

impl Layer {
    /// The cells of all columns.
    pub fn total_cells(&self) -> usize {
        self.pooler.columns * self.memory.cells
    }
}

/// Turns the input into a few active columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pooler {
    /// How many columns there are.
    #[schemars(range(min = 1, max = 8192))]
    pub columns: usize,
    /// The most columns that are active in a step.
    #[schemars(range(min = 1, max = 128))]
    pub active: usize,
    /// A column with a smaller overlap is never active.
    #[schemars(range(min = 1, max = 4096))]
    pub min_overlap: usize,
    /// Whether the permanences learn.
    pub learning: bool,
    /// What an active column's synapses on set inputs gain.
    #[schemars(range(min = 0, max = 15))]
    pub increment: u8,
    /// What its other synapses lose.
    #[schemars(range(min = 0, max = 15))]
    pub decrement: u8,
    /// The increment is made with probability 2^-shift.
    #[schemars(range(min = 0, max = 15))]
    pub raise_shift: u32,
    /// The decrement is made with probability 2^-shift.
    #[schemars(range(min = 0, max = 15))]
    pub lower_shift: u32,
    /// Inhibition among neighbours, before the global one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Local")]
    pub local: Option<Local>,
    /// Favours the columns that are seldom active.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Boost")]
    pub boost: Option<Boost>,
    /// What a column's overlap gains if the memory predicts it.
    #[schemars(range(min = 0, max = 255))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub assist: u32,
    /// Columns compete by their overlap averaged over about 2^persistence steps.
    #[schemars(range(min = 0, max = 10))]
    #[serde(default, skip_serializing_if = "is_default")]
    pub persistence: u32,
    /// Whether a step gives the input that its active columns stand for.
    #[serde(default)]
    pub reconstruct: bool,
    /// Columns whose overlap is found in one cycle. It never changes results.
    #[schemars(range(min = 1, max = 64))]
    pub parallel_columns: usize,
}

/// Inhibition among neighbouring columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Local {
    /// The neighbours on each side.
    #[schemars(range(min = 1, max = 64))]
    pub radius: usize,
    /// A column that this many neighbours beat is not active; at most twice the radius.
    #[schemars(range(min = 1, max = 128))]
    pub winners: usize,
}

/// Boosting by duty cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Boost {
    /// A column's duty counts its wins, and is halved after every this many steps.
    #[schemars(range(min = 1, max = 32768))]
    pub period: u32,
    /// A column of lower duty is boosted.
    #[schemars(range(min = 1, max = 255))]
    pub min_duty: u32,
    /// Sixteenths added to the boost for each win that is lacking.
    #[schemars(range(min = 1, max = 16))]
    pub strength: u32,
}

/// Learns sequences of active columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// Cells in a column; a power of two.
    #[schemars(range(min = 1, max = 32))]
    pub cells: usize,
    /// The size of the pool of segments that all cells share.
    #[schemars(range(min = 1, max = 65536))]
    pub segments: usize,
    /// Slots in a segment.
    #[schemars(range(min = 1, max = 64))]
    pub synapses: usize,
    /// A segment that learns grows until it has this many synapses from active cells.
    #[schemars(range(min = 1, max = 64))]
    pub growth: usize,
    /// The connected synapses from active cells that make a segment active.
    #[schemars(range(min = 1, max = 64))]
    pub activation: usize,
    /// The synapses from active cells that let a segment learn when its column bursts.
    #[schemars(range(min = 1, max = 64))]
    pub matching: usize,
    /// Whether segments are made and learn. Without it every column bursts.
    pub learning: bool,
    /// A new synapse's permanence.
    #[schemars(range(min = 1, max = 15))]
    pub initial: u8,
    /// The permanence from which a synapse is connected.
    #[schemars(range(min = 1, max = 15))]
    pub connected: u8,
    /// What a reinforced segment's synapses from active cells gain.
    #[schemars(range(min = 0, max = 15))]
    pub increment: u8,
    /// What its other synapses lose.
    #[schemars(range(min = 0, max = 15))]
    pub decrement: u8,
    /// What the synapses behind a wrong prediction lose.
    #[schemars(range(min = 0, max = 15))]
    pub punishment: u8,
    /// Whether nothing is unlearned after a step that mostly burst, so that noise erases little.
    #[serde(default)]
    pub protect: bool,
    /// Segments that are scanned in one cycle. It never changes results.
    #[schemars(range(min = 1, max = 64))]
    pub parallel_segments: usize,
}
