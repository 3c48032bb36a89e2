//! The cla core's tables of state: those of `docs/cla.md`, name for name and field for field.

use netlist::Ty;

use super::sizes::{PERMANENCE, VALUE};
use super::strength::Stage;
use super::{LayerSizes, Sizes};
use crate::bus::state_table::{Extent, StateTable};

/// The bins of the anomaly level's histogram.
pub(super) const BINS: usize = 32;
/// The ids of the first layer's ring of columns, and of a further layer's among its own.
const RING_IDS: [u32; 2] = [3, 15];
/// The ids that the core keeps for its own tables, and that each layer takes.
const IDS: u32 = 16;

/// A table outside the layers; its value is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TableId {
    Clock,
    Values,
    Missing,
    Anomaly = 4,
    Wins,
    Bins,
    PredictorColumns,
    PredictorCells,
    PredictorInputs,
    ClassifierColumns,
    ClassifierCells,
    Gate,
}

/// A table of a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LayerTableId {
    Random,
    Choices,
    Proximal,
    DutyClock,
    Duties,
    Active,
    ActiveCells,
    Pointers,
    Lost,
    Pool,
    Owners,
    Uses,
    Sources,
    Distal,
    Traces,
}

fn fixed(id: u32, name: String, rows: usize, row: Ty, doc: &'static str) -> StateTable {
    StateTable {
        id,
        name,
        doc,
        extent: Extent::Fixed(rows),
        capacity: rows,
        row,
        largest: None,
        used_in_inference: true,
    }
}

impl Sizes<'_> {
    /// The tables that this core has, in the order in which to write them.
    pub fn state_tables(&self) -> Vec<StateTable> {
        use TableId::*;
        let history = [Clock, Values, Missing];
        let predictor = [PredictorColumns, PredictorCells, PredictorInputs];
        let readouts = [Anomaly, Wins, Bins].into_iter().chain(predictor);
        let readouts = readouts.chain([ClassifierColumns, ClassifierCells, Gate]);
        (history.into_iter().filter_map(|id| self.table(id)))
            .chain(self.layers().flat_map(|it| self.ring(&it).into_iter().chain(it.state_tables())))
            .chain(readouts.filter_map(|id| self.table(id)))
            .collect()
    }

    /// The ring of a layer's past columns, if a readout needs one.
    pub(super) fn ring(&self, layer: &LayerSizes) -> Option<StateTable> {
        let (id, name) = match layer.index {
            0 => (RING_IDS[0], "history.columns".to_owned()),
            index => (layer.first_id() + RING_IDS[1], format!("layer{index}.history")),
        };
        let rows = self.config.column_ring_rows() * layer.ranks();
        (self.config.longest_horizon() > 0 && self.is_read(layer))
            .then(|| fixed(id, name, rows, layer.entry(), "Past active columns."))
    }

    /// A table that the block which asks always has.
    pub(super) fn required(&self, id: TableId) -> StateTable {
        self.table(id).expect("no key leaves this table out")
    }

    /// A table, if this core has it.
    pub(super) fn table(&self, id: TableId) -> Option<StateTable> {
        use TableId::*;
        let (config, layer) = (self.config, self.layer);
        let (predictor, classifier) = (config.predictor.as_ref(), config.classifier);
        let (ring, fields) = (config.value_ring_rows(), self.valued_fields().len());
        let read = match id {
            PredictorColumns | PredictorCells => self.predictor_layer(),
            ClassifierColumns | ClassifierCells => self.classifier_layer(),
            _ => layer,
        };
        let (columns, cells) = (read.pooler.columns, read.total_cells());
        let present = match id {
            Values | Missing => fields > 0,
            Gate => config.gate.is_some(),
            PredictorColumns => predictor?.column_shift > 0,
            PredictorCells => predictor?.cell_shift > 0,
            PredictorInputs => self.weighs_inputs(),
            ClassifierCells => classifier?.cells,
            _ => true,
        };
        let horizons = predictor.map(|it| Ty::signed(it.weight_bits).lanes(it.horizons.len()));
        let classes = classifier.map(|it| Ty::signed(it.weight_bits).lanes(it.classes));
        let (name, rows, row, doc) = match id {
            Clock => ("clock", 1, self.ago().lanes(3), "Position, age, and whether started."),
            Values => ("history.values", ring, VALUE.lanes(fields), "The fields of past steps."),
            Missing => ("history.missing", ring, Ty::BIT.lanes(fields), "Which were missing."),
            Gate => ("gate", 1, VALUE.lanes(2), "The expected value, and the trust in it."),
            Anomaly => {
                let doc = "Steps, mean, total, hold, low and high.";
                ("anomaly.state", 1, Ty::unsigned(18).lanes(6), doc)
            }
            Wins => ("anomaly.wins", columns, VALUE, "How often each column was active."),
            Bins => ("anomaly.bins", BINS, Ty::unsigned(12), "The histogram of the mean."),
            PredictorColumns => ("predictor.columns", columns, horizons?, "A column's weights."),
            PredictorCells => ("predictor.cells", cells, horizons?, "A cell's weights."),
            PredictorInputs => ("predictor.inputs", layer.inputs, horizons?, "A bit's weights."),
            ClassifierColumns => ("classifier.columns", columns, classes?, "A column's weights."),
            ClassifierCells => ("classifier.cells", cells, classes?, "A cell's weights."),
        };
        present.then(|| fixed(id as u32, name.to_owned(), rows, row, doc))
    }
}

impl LayerSizes {
    /// The tables that this layer has, in the order in which to write them.
    pub fn state_tables(&self) -> Vec<StateTable> {
        use LayerTableId::*;
        let boost = self.pooler.boost.map(|_| [DutyClock, Duties]).into_iter().flatten();
        ([Random, Choices, Proximal].into_iter().chain(self.persists().then_some(Traces)))
            .chain(boost)
            .chain([Active, ActiveCells, Pointers])
            .chain(self.memory.protect.then_some(Lost))
            .chain([Pool, Owners, Uses, Sources, Distal])
            .map(|id| self.table(id))
            .collect()
    }

    fn first_id(&self) -> u32 {
        IDS * (self.index as u32 + 1)
    }

    pub(super) fn table(&self, id: LayerTableId) -> StateTable {
        use LayerTableId::*;
        let number = |id: LayerTableId| self.first_id() + id as u32;
        let largest_trace = Stage::Strength.largest(self);
        let (columns, pool, ranks) = (self.pooler.columns, self.memory.segments, self.ranks());
        let (proximal, slots) = (self.column_synapses(), self.memory.synapses);
        let period = self.pooler.boost.map_or(1, |boost| boost.period as usize);
        let (name, rows, row, doc) = match id {
            Random => ("random", 2, VALUE.lanes(2), "The pooler's generator, and the memory's."),
            Choices => ("choices", columns, Ty::BIT.lanes(proximal), "Each synapse's input."),
            Proximal => {
                ("proximal", columns, PERMANENCE.lanes(proximal), "A column's permanences.")
            }
            Traces => ("traces", columns, Ty::up_to(largest_trace), "Each column's slow overlap."),
            DutyClock => ("duty_clock", 1, Ty::index(period), "Steps since duties were halved."),
            // A duty that is loaded below two periods can gain one more before it is halved.
            Duties => ("duties", columns, Ty::index(3 * period), "Each column's recent wins."),
            Active => ("active", ranks, self.entry(), "Each rank's state, column and winner."),
            ActiveCells => {
                let row = Ty::BIT.lanes(self.memory.cells);
                ("active_cells", ranks, row, "Each rank's active cells.")
            }
            Pointers => ("pointers", columns, self.winner(), "Each column's next new winner."),
            Lost => ("lost", 1, Ty::BIT, "Whether the last step mostly burst."),
            // A word each, so that the state port can check their range.
            Pool => ("pool", 1, Ty::unsigned(32).lanes(2), "Segments, and those of use above 0."),
            Owners => ("owners", pool, self.cell(), "Each segment's cell."),
            Uses => ("uses", pool, Ty::unsigned(2), "How often each segment was right."),
            Sources => ("sources", pool, self.cell().lanes(slots), "Each slot's cell."),
            Distal => ("distal", pool, PERMANENCE.lanes(slots), "Each slot's permanence."),
        };
        let extent = match id {
            Pool => Extent::Count,
            Owners | Uses | Sources | Distal => Extent::PerColumn(number(Pool)),
            _ => Extent::Fixed(rows),
        };
        let largest = match id {
            DutyClock => Some(period - 1),
            Pointers => Some(self.memory.cells - 1),
            Pool => Some(pool),
            Owners => Some(self.total_cells() - 1),
            Traces => Some(largest_trace),
            Lost => Some(1),
            Uses => Some(3),
            _ => None,
        };
        let table = fixed(number(id), format!("layer{}.{name}", self.index), rows, row, doc);
        StateTable { extent, largest: largest.map(|largest| largest as u32), ..table }
    }
}
