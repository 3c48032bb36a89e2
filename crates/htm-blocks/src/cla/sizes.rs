//! The types and sizes that follow from a config.

use htm_config::cla::{ClaConfig, Encoder, Field, Layer, Memory, Pooler};
use netlist::{Builder, Signal, Ty, index_bits};

/// A field's value, a prediction, and a word of a packet.
pub(super) const VALUE: Ty = Ty::unsigned(16);
/// A permanence.
pub(super) const PERMANENCE: Ty = Ty::unsigned(4);

/// The sizes of a whole core.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'a> {
    /// The config.
    pub config: &'a ClaConfig,
    /// The layer that the encoders feed and the readouts watch.
    pub layer: LayerSizes,
}

/// All that the hardware of one layer depends on.
#[derive(Clone, Copy, Debug)]
pub struct LayerSizes {
    /// Its place among the layers, which names its modules and tables.
    pub index: usize,
    /// Its input bits.
    pub inputs: usize,
    /// The first states of the pooler's generator and the memory's.
    pub generators: [u32; 2],
    /// The keys of its pooler.
    pub pooler: Pooler,
    /// The keys of its memory.
    pub memory: Memory,
}

impl<'a> Sizes<'a> {
    /// For a valid config.
    pub fn new(config: &'a ClaConfig) -> Sizes<'a> {
        let Layer { pooler, memory, .. } = config.layers[0];
        let generators = [0, 1].map(|generator| config.generator_start(generator));
        let inputs = config.input_bits();
        Sizes { config, layer: LayerSizes { index: 0, inputs, generators, pooler, memory } }
    }

    /// The fields that have a place in the ring of values.
    pub(super) fn valued_fields(&self) -> Vec<&'a Field> {
        self.config.fields.iter().filter(|field| field.encoder() != Encoder::Raw).collect()
    }

    /// Declares the input `step_values`, and gives field 0 of it.
    pub(super) fn first_value<'m>(&self, m: &'m Builder) -> Signal<'m> {
        m.input("step_values", VALUE.lanes(self.valued_fields().len())).lane(0)
    }

    /// The bits of all `bits` fields.
    pub(super) fn raw_bits(&self) -> usize {
        let raw = self.config.fields.iter().filter(|field| field.encoder() == Encoder::Raw);
        raw.map(|field| field.buckets).sum()
    }

    /// A number of steps ago, and a row of the ring of values.
    pub(super) fn ago(&self) -> Ty {
        Ty::index(self.config.value_ring_rows())
    }

    /// Whether the predictor has weights on input bits.
    pub(super) fn weighs_inputs(&self) -> bool {
        self.config.fields.iter().any(|field| field.weight_shift > 0)
    }
}

impl LayerSizes {
    /// The name of one of its modules, which differs from layer to layer.
    pub(super) fn module_name(&self, block: &str) -> String {
        if self.index == 0 { block.to_owned() } else { format!("{block}{}", self.index) }
    }

    /// K: the most active columns.
    pub(super) fn ranks(&self) -> usize {
        self.pooler.active
    }

    pub(super) fn rank(&self) -> Ty {
        Ty::index(self.ranks())
    }

    pub(super) fn column(&self) -> Ty {
        Ty::index(self.pooler.columns)
    }

    /// P: the synapses of a column.
    pub(super) fn column_synapses(&self) -> usize {
        self.inputs.div_ceil(2)
    }

    /// Words in the pooler's memories.
    pub(super) fn column_words(&self) -> usize {
        self.pooler.columns.div_ceil(self.pooler.parallel_columns)
    }

    pub(super) fn total_cells(&self) -> usize {
        self.pooler.columns * self.memory.cells
    }

    /// A cell among those of all columns.
    pub(super) fn cell(&self) -> Ty {
        Ty::index(self.total_cells())
    }

    /// A cell within its column.
    pub(super) fn winner(&self) -> Ty {
        Ty::index(self.memory.cells)
    }

    /// A rank's state, column and winner, as a row of a table.
    pub(super) fn entry(&self) -> Ty {
        Ty::index(self.pooler.columns.max(self.memory.cells).max(3)).lanes(3)
    }

    pub(super) fn segment(&self) -> Ty {
        Ty::index(self.memory.segments)
    }

    pub(super) fn segment_count(&self) -> Ty {
        Ty::up_to(self.memory.segments)
    }

    /// Words in the memories of slots.
    pub(super) fn segment_words(&self) -> usize {
        self.memory.segments.div_ceil(self.memory.parallel_segments)
    }

    /// A number of a segment's slots.
    pub(super) fn slot_count(&self) -> Ty {
        Ty::up_to(self.memory.synapses)
    }

    /// The input `protecting`, or 0 in a memory without `protect`.
    pub(super) fn protecting<'m>(&self, m: &'m Builder) -> Signal<'m> {
        if self.memory.protect { m.input("protecting", Ty::BIT) } else { m.bit(false) }
    }

    /// Cell `winner` of `column`.
    pub(super) fn join_cell<'m>(&self, column: Signal<'m>, winner: Signal<'m>) -> Signal<'m> {
        if self.memory.cells == 1 { column } else { column.above(winner).resize(self.cell().width) }
    }

    /// A cell's column, and its place in that column.
    pub(super) fn split_cell<'m>(&self, cell: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
        let cells = self.memory.cells;
        let column = (cell >> cells.ilog2()).resize(self.column().width);
        (column, cell.resize(index_bits(cells)) & (cells - 1))
    }
}
