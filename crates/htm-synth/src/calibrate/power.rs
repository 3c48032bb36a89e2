//! Energy figures, averaged over the cells that the primitives were mapped to.

use htm_budget::Power;
use htm_budget::liberty::{Cell, CellKind, Pin};

use super::fit::significant;

/// `cells` has an entry for every instance.
pub(super) fn average(cells: &[&Cell], volts: f64) -> Power {
    let (gates, flip_flops): (Vec<&Cell>, Vec<_>) =
        cells.iter().partition(|cell| cell.kind == CellKind::Logic);
    // Whoever drives a pin charges it, so each cell is billed for its own inputs.
    let toggle = |pin: &Pin| pin.toggle_pj + 0.5 * pin.capacitance_pf * volts * volts;
    let outputs = |cell: &Cell| cell.outputs.iter().map(|pin| pin.toggle_pj).sum::<f64>();
    let sum = |cells: &[&Cell], figure: &dyn Fn(&Cell) -> f64| -> f64 {
        cells.iter().map(|cell| figure(cell)).sum()
    };
    let per_um2 = |figure: &dyn Fn(&Cell) -> f64| {
        significant(sum(&gates, figure) / sum(&gates, &|cell| cell.area_um2))
    };
    let each = |figure: &dyn Fn(&Cell) -> f64| {
        significant(sum(&flip_flops, figure) / flip_flops.len() as f64)
    };
    Power {
        gate_toggle_pj_per_um2: per_um2(&|cell| {
            outputs(cell) + cell.inputs.iter().map(toggle).sum::<f64>()
        }),
        gate_leakage_nw_per_um2: per_um2(&|cell| cell.leakage_nw),
        flip_flop_clock_pj: each(&|cell| {
            2.0 * cell.inputs.iter().filter(|pin| pin.is_clock).map(toggle).sum::<f64>()
        }),
        flip_flop_toggle_pj: each(&|cell| {
            let data = cell.inputs.iter().filter(|pin| !pin.is_clock);
            // The lightest pin is taken for the data pin; set and reset pins are tied off.
            outputs(cell) + data.map(toggle).reduce(f64::min).unwrap_or(0.0)
        }),
        flip_flop_leakage_nw: each(&|cell| cell.leakage_nw),
    }
}
