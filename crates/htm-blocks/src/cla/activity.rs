//! The active columns of a step, as the ports `activity_*` carry them.

use netlist::{Builder, Signal, Ty};

use super::LayerSizes;

/// A rank's state: it has no column, or one of the two below.
pub(super) const STATE: Ty = Ty::unsigned(2);
pub(super) const BURST: u32 = 1;
pub(super) const PREDICTED: u32 = 2;

/// Some ranks, a lane each.
#[derive(Clone, Copy)]
pub(super) struct Ranks<'m> {
    pub state: Signal<'m>,
    pub column: Signal<'m>,
    pub winner: Signal<'m>,
}

impl<'m> Ranks<'m> {
    pub fn inputs(m: &'m Builder, layer: &LayerSizes) -> Ranks<'m> {
        let input = |name, ty: Ty| m.input(&layer.port(name), ty.lanes(layer.ranks()));
        Ranks {
            state: input("activity_states", STATE),
            column: input("activity_columns", layer.column()),
            winner: input("activity_winners", layer.winner()),
        }
    }

    pub fn output(self, layer: &LayerSizes) {
        let m = self.state.builder();
        m.output(&layer.port("activity_states"), self.state).doc("0 none, 1 burst, 2 predicted");
        m.output(&layer.port("activity_columns"), self.column);
        m.output(&layer.port("activity_winners"), self.winner);
    }

    /// The one rank of a row of a table.
    pub fn of_row(layer: &LayerSizes, row: Signal<'m>) -> Ranks<'m> {
        Ranks {
            state: row.lane(0).resize(STATE.width),
            column: row.lane(1).resize(layer.column().width),
            winner: row.lane(2).resize(layer.winner().width),
        }
    }

    /// The ranks as rows of a table.
    pub fn rows(self, layer: &LayerSizes) -> Signal<'m> {
        let parts = [self.state, self.column, self.winner];
        self.state.builder().join(&parts.map(|part| part.resize(layer.entry().width))).transpose(3)
    }

    pub fn at(self, rank: Signal<'m>) -> Ranks<'m> {
        let [state, column, winner] =
            [self.state, self.column, self.winner].map(|part| part.select(rank, 1));
        Ranks { state, column, winner }
    }

    pub fn present(self) -> Signal<'m> {
        self.state.is_not(0)
    }

    pub fn burst(self) -> Signal<'m> {
        self.state.bit(0)
    }

    pub fn predicted(self) -> Signal<'m> {
        self.state.bit(1)
    }

    /// The winners, among the cells of all columns.
    pub fn cell(self, layer: &LayerSizes) -> Signal<'m> {
        layer.join_cell(self.column, self.winner)
    }
}
