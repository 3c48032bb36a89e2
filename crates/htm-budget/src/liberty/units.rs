//! A library's units, and readings of its tables in ours.

use anyhow::{Context, Result};

use super::syntax::{Group, number};

/// What one of the library's units is worth.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub ns: f64,
    pub pf: f64,
    pub nw: f64,
    pub volts: f64,
}

impl Units {
    pub fn of(library: &Group) -> Result<Units> {
        let unit = |key: &str, default: &str, ours: f64| {
            let text = library.values(key).concat();
            let text = if text.is_empty() { default } else { &text };
            let value = in_base_units(text).with_context(|| format!("unknown {key} {text:?}"))?;
            anyhow::Ok(value / ours)
        };
        Ok(Units {
            ns: unit("time_unit", "1ns", 1e-9)?,
            pf: unit("capacitive_load_unit", "1pf", 1e-12)?,
            nw: unit("leakage_power_unit", "1nW", 1e-9)?,
            volts: unit("voltage_unit", "1V", 1.0)?,
        })
    }

    /// Energy tables are in the capacitance unit times the voltage unit squared.
    fn pj(self) -> f64 {
        self.pf * self.volts * self.volts
    }

    /// The energy of a rise and a fall, from one `internal_power` group.
    pub fn cycle_energy_pj(self, power: &Group) -> f64 {
        let edge = |kind| power.first(kind).or(power.first("power")).and_then(light_load);
        (edge("rise_power").unwrap_or(0.0) + edge("fall_power").unwrap_or(0.0)) * self.pj()
    }

    /// The slower edge of one `timing` group.
    pub fn delay_ns(self, timing: &Group) -> f64 {
        let edges = ["cell_rise", "cell_fall"].into_iter().filter_map(|kind| timing.first(kind));
        edges.filter_map(light_load).fold(0.0, f64::max) * self.ns
    }

    pub fn leakage_nw(self, cell: &Group) -> f64 {
        let states = cell.all("leakage_power").filter_map(|state| state.number("value"));
        cell.number("cell_leakage_power").unwrap_or_else(|| mean(states)) * self.nw
    }
}

/// `10ps` is 1e-11.
fn in_base_units(text: &str) -> Option<f64> {
    let (count, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let scale = match unit.to_lowercase().as_bytes() {
        [_] => 1.0,
        [b'm', _] => 1e-3,
        [b'u', _] => 1e-6,
        [b'n', _] => 1e-9,
        [b'p', _] => 1e-12,
        [b'f', _] => 1e-15,
        _ => return None,
    };
    Some(number(count)? * scale)
}

/// A table's second point on each axis: a sharp edge and a few gates of load.
fn light_load(table: &Group) -> Option<f64> {
    let rows = table.rows("values");
    let row = rows.get(1).or(rows.first())?;
    row.get(1).or(row.first()).copied()
}

/// 0 for no values.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}
