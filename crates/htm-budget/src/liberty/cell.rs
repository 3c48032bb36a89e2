//! Standard cells.

use super::syntax::Group;
use super::units::{Units, mean};

/// What a standard cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// It holds no state.
    Logic,
    /// An edge-triggered flip-flop.
    FlipFlop,
    /// A latch or a clock gate.
    Latch,
}

/// A pin of a standard cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// Its name.
    pub name: String,
    /// Its load.
    pub capacitance_pf: f64,
    /// An output's Boolean function, as the library writes it.
    pub function: Option<String>,
    /// Whether it is a clock.
    pub is_clock: bool,
    /// Energy spent inside the cell when this pin changes, averaged over edges and states.
    pub toggle_pj: f64,
}

/// A standard cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: CellKind,
    /// Its area.
    pub area_um2: f64,
    /// Its leakage, averaged over states.
    pub leakage_nw: f64,
    /// The library forbids synthesis to use it.
    pub dont_use: bool,
    /// Its inputs.
    pub inputs: Vec<Pin>,
    /// Its outputs.
    pub outputs: Vec<Pin>,
}

impl Cell {
    pub(super) fn read(cell: &Group, units: Units) -> Cell {
        let pins = |direction| {
            let pins = cell.all("pin").filter(|pin| pin.text("direction") == Some(direction));
            pins.map(|pin| Pin::read(pin, units)).collect()
        };
        let has = |kind| cell.first(kind).is_some();
        let kind = if has("ff") {
            CellKind::FlipFlop
        } else if has("latch") || has("statetable") {
            CellKind::Latch
        } else {
            CellKind::Logic
        };
        Cell {
            name: cell.name.to_owned(),
            kind,
            area_um2: cell.number("area").unwrap_or(0.0),
            leakage_nw: units.leakage_nw(cell),
            dont_use: cell.text("dont_use") == Some("true"),
            inputs: pins("input"),
            outputs: pins("output"),
        }
    }
}

impl Pin {
    fn read(pin: &Group, units: Units) -> Pin {
        let energies = pin.all("internal_power").map(|power| units.cycle_energy_pj(power) / 2.0);
        Pin {
            name: pin.name.to_owned(),
            capacitance_pf: pin.number("capacitance").unwrap_or(0.0) * units.pf,
            function: pin.text("function").map(str::to_owned),
            is_clock: pin.text("clock") == Some("true"),
            toggle_pj: mean(energies).max(0.0),
        }
    }
}
