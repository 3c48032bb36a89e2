//! The types and sizes that follow from a config.

use htm_config::cla::{ClaConfig, Encoder, Field, Inputs, Layer, Memory, Pooler};
use netlist::{Builder, Signal, Ty, index_bits};

use crate::parts::numbers::any_of;

/// A field's value, a prediction, and a word of a packet.
pub(super) const VALUE: Ty = Ty::unsigned(16);
/// A permanence.
pub(super) const PERMANENCE: Ty = Ty::unsigned(4);

/// The sizes of a whole core.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'a> {
    /// The config.
    pub config: &'a ClaConfig,
    /// The layer that the encoders feed and the anomaly level watches.
    pub layer: LayerSizes,
}

/// All that the hardware of one layer depends on.
#[derive(Clone, Copy, Debug)]
pub struct LayerSizes {
    /// Its place among the layers, which names its modules and tables.
    pub index: usize,
    /// Its input bits.
    pub inputs: usize,
    /// Where they come from, unless it is the first layer.
    pub sources: Option<Inputs>,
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
        Sizes { config, layer: LayerSizes::new(config, 0) }
    }

    /// Every layer, from the first.
    pub fn layers(&self) -> impl Iterator<Item = LayerSizes> + use<'a> {
        let config = self.config;
        (0..config.layers.len()).map(move |index| LayerSizes::new(config, index))
    }

    /// The layers whose activity `layer` takes in.
    pub(super) fn sources_of(&self, layer: &LayerSizes) -> Vec<LayerSizes> {
        let taken = layer.sources.map_or([None; 2], |keys| [keys.columns, keys.predicted_cells]);
        self.layers().filter(|source| taken.contains(&Some(source.index))).collect()
    }

    /// The layer that the predictor reads, or the first without one.
    pub(super) fn predictor_layer(&self) -> LayerSizes {
        LayerSizes::new(self.config, self.config.predictor.as_ref().map_or(0, |keys| keys.layer))
    }

    /// The same for the classifier.
    pub(super) fn classifier_layer(&self) -> LayerSizes {
        LayerSizes::new(self.config, self.config.classifier.map_or(0, |keys| keys.layer))
    }

    /// The names of the readouts that read `layer`.
    pub(super) fn readers(&self, layer: &LayerSizes) -> Vec<&'static str> {
        let predictor = self.config.predictor.as_ref().map(|keys| ("predictor", keys.layer));
        let classifier = self.config.classifier.map(|keys| ("classifier", keys.layer));
        let readers = predictor.into_iter().chain(classifier);
        readers.filter_map(|(name, index)| (index == layer.index).then_some(name)).collect()
    }

    pub(super) fn is_read(&self, layer: &LayerSizes) -> bool {
        !self.readers(layer).is_empty()
    }

    /// Declares an input for each layer, and gives whether any is busy.
    pub(super) fn layers_busy<'m>(&self, m: &'m Builder) -> Signal<'m> {
        any_of(&self.layers().map(|layer| m.input(&layer.busy_port(), Ty::BIT)).collect::<Vec<_>>())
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
    fn new(config: &ClaConfig, index: usize) -> LayerSizes {
        let Layer { inputs: sources, pooler, memory } = config.layers[index];
        let generators = [0, 1].map(|own| config.generator_start(2 * index as u32 + own));
        let inputs = config.layer_input_bits(index);
        LayerSizes { index, inputs, sources, generators, pooler, memory }
    }

    /// The name of a port that joins it to the rest of the core.
    pub(super) fn port(&self, name: &str) -> String {
        if self.index == 0 { name.to_owned() } else { format!("layer{}_{name}", self.index) }
    }

    pub(super) fn busy_port(&self) -> String {
        format!("{}_busy", self.module_name("layer"))
    }

    pub(super) fn is_assisted(&self) -> bool {
        self.pooler.assist > 0
    }

    pub(super) fn persists(&self) -> bool {
        self.pooler.persistence > 0
    }

    /// Declares the pulse on which the pooler starts.
    pub(super) fn pooler_start<'m>(&self, m: &'m Builder) -> Signal<'m> {
        let name =
            if self.is_assisted() { "assist_ready".into() } else { self.port("input_valid") };
        m.input(&name, Ty::BIT)
    }

    /// A bit for each lane of the last word of columns: it has no column.
    pub(super) fn spare_lanes<'m>(&self, m: &'m Builder) -> Signal<'m> {
        let lanes = self.pooler.parallel_columns;
        let in_last_word = self.pooler.columns - (self.column_words() - 1) * lanes;
        m.constants(Ty::BIT, (0..lanes).map(|lane| (lane >= in_last_word).into()))
    }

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
