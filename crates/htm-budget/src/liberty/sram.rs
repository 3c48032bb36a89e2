//! SRAM macros.
//!
//! Liberty says which pins carry the address, the data and the clock. It has no attribute for
//! enables and masks, so these are known by their usual names.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::syntax::Group;
use super::units::{Units, mean};

/// Names of each control pin without its port's prefix or number, and whether it is active low.
type Names = &'static [(&'static str, bool)];
const ENABLE: Names =
    &[("men", false), ("me", false), ("ce", false), ("csb", true), ("cen", true), ("ceb", true)];
const WRITE: Names = &[("wen", false), ("we", false), ("web", true), ("gwen", true)];
const READ: Names = &[("ren", false), ("re", false), ("reb", true)];
const MASK: Names =
    &[("bm", false), ("wmask", false), ("mask", false), ("wem", false), ("bweb", true)];

/// An SRAM macro with a registered read. Of several ports, the first that reads and writes is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SramMacro {
    /// The cell's name.
    pub name: String,
    /// Words.
    pub words: usize,
    /// Bits in a word.
    pub bits: usize,
    /// Ports that read.
    pub ports: usize,
    /// Separately written parts of a word: `bits` with a bit mask, 1 without a mask.
    pub mask_bits: usize,
    /// Its area.
    pub area_um2: f64,
    /// From the clock edge to read data.
    pub access_ns: f64,
    /// Energy of a read.
    pub read_pj: f64,
    /// Energy of a write.
    pub write_pj: f64,
    /// Energy of a clock cycle without an access.
    pub idle_pj: f64,
    /// Its leakage.
    pub leakage_nw: f64,
    /// Its pins, which a tech file does not keep.
    #[serde(skip)]
    pub pins: SramPins,
}

/// The pins of a macro's first port.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SramPins {
    /// The clock.
    pub clock: String,
    /// The address, of `address_bits` bits.
    pub address: String,
    /// Bits of the address.
    pub address_bits: usize,
    /// The word to write.
    pub write_data: String,
    /// The word read.
    pub read_data: String,
    /// Allows any access.
    pub enable: Option<Control>,
    /// Makes an access a write.
    pub write: Control,
    /// Makes an access a read.
    pub read: Option<Control>,
    /// Chooses the parts of a word to write.
    pub mask: Option<Control>,
    /// Every other input and its bits: test pins, timing trims and further ports.
    pub other_inputs: Vec<(String, usize)>,
}

/// A control pin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Control {
    /// Its name.
    pub name: String,
    /// It acts when 0.
    pub active_low: bool,
}

impl SramMacro {
    pub(super) fn read(library: &Group, cell: &Group, units: Units) -> Result<SramMacro> {
        let memory = cell.first("memory").context("it has no `memory` group")?;
        let size = |key, most: f64| {
            let size = memory.number(key).filter(|size| (1.0..=most).contains(size));
            size.map(|size| size as usize).with_context(|| format!("{key} must be 1 to {most}"))
        };
        let (address_bits, bits) = (size("address_width", 30.0)?, size("word_width", 65536.0)?);
        let area_um2 = cell.number("area").unwrap_or(0.0);
        ensure!(area_um2 > 0.0, "it has no area");

        let width = |pin: &Group| {
            let mut types = cell.all("type").chain(library.all("type"));
            let ty = types.find(|ty| pin.text("bus_type") == Some(ty.name));
            ty.and_then(|ty| ty.number("bit_width")).map_or(1, |bits| bits.max(1.0) as usize)
        };
        let (pins, read_data) = SramPins::read(cell, address_bits, &width)?;
        let mask = cell.all("bus").find(|bus| pins.mask.iter().any(|mask| mask.name == bus.name));
        let timings = read_data.all("pin").chain([read_data]).flat_map(|pin| pin.all("timing"));
        let energy = |enabled, writing| pins.energy_pj(cell, units, enabled, writing);
        Ok(SramMacro {
            name: cell.name.to_owned(),
            words: 1 << address_bits,
            bits,
            ports: cell.all("bus").filter(|bus| bus.first("memory_read").is_some()).count(),
            mask_bits: mask.map_or(1, width),
            area_um2,
            access_ns: timings.map(|timing| units.delay_ns(timing)).fold(0.0, f64::max),
            read_pj: energy(true, false),
            write_pj: energy(true, true),
            idle_pj: energy(false, false),
            leakage_nw: units.leakage_nw(cell),
            pins,
        })
    }
}

impl SramPins {
    fn read<'g, 'a>(
        cell: &'g Group<'a>,
        address_bits: usize,
        width: &dyn Fn(&Group) -> usize,
    ) -> Result<(SramPins, &'g Group<'a>)> {
        let port = cell.all("bus").find_map(|write_data| {
            let write = write_data.first("memory_write")?;
            let (address, clock) = (write.text("address")?, write.text("clocked_on")?);
            let reads = |bus: &&Group| {
                bus.first("memory_read").is_some_and(|read| read.text("address") == Some(address))
            };
            Some((address, clock, write_data.name, cell.all("bus").find(reads)?))
        });
        let (address, clock, write_data, read_data) =
            port.context("it has no port that both reads and writes")?;
        let inputs = cell.all("pin").chain(cell.all("bus"));
        let mut inputs: Vec<_> =
            inputs.filter(|pin| pin.text("direction") == Some("input")).collect();
        inputs.retain(|pin| ![address, clock, write_data].contains(&pin.name));

        // A port's pins are named like its clock: `A_CLK` and `A_WEN`, or `clk0` and `web0`.
        let clock_name = clock.to_lowercase();
        let (prefix, suffix) = clock_name.split_once("clk").unwrap_or_default();
        let mut take = |names: Names| {
            names.iter().find_map(|&(name, active_low)| {
                let name = format!("{prefix}{name}{suffix}");
                let at = inputs.iter().position(|pin| pin.name.eq_ignore_ascii_case(&name))?;
                Some(Control { name: inputs.remove(at).name.to_owned(), active_low })
            })
        };
        let (enable, read, mask) = (take(ENABLE), take(READ), take(MASK));
        let mut write =
            take(WRITE).context("no pin is named like a write enable (WEN, WE, WEB)")?;
        // Beside an active-low CEN, the N of WEN means "not" rather than "enable".
        write.active_low |= enable.as_ref().is_some_and(|enable| enable.active_low)
            && write.name.to_lowercase().contains("wen");
        let pins = SramPins {
            clock: clock.to_owned(),
            address: address.to_owned(),
            address_bits,
            write_data: write_data.to_owned(),
            read_data: read_data.name.to_owned(),
            enable,
            write,
            read,
            mask,
            other_inputs: inputs.iter().map(|pin| (pin.name.to_owned(), width(pin))).collect(),
        };
        Ok((pins, read_data))
    }

    /// The clock pin's energy in the states that agree with this kind of cycle.
    fn energy_pj(&self, cell: &Group, units: Units, enabled: bool, writing: bool) -> f64 {
        let levels = [
            (self.enable.as_ref(), enabled),
            (Some(&self.write), writing),
            (self.read.as_ref(), enabled && !writing),
        ];
        let agrees = |term: &str| {
            let name = term.trim_matches(|c: char| !c.is_alphanumeric());
            let is_high = !term.contains(['!', '\'']);
            levels.iter().all(|&(pin, active)| {
                pin.is_none_or(|pin| pin.name != name || is_high == (active != pin.active_low))
            })
        };
        let clock = cell.all("pin").filter(|pin| pin.name == self.clock);
        let states = clock.flat_map(|pin| pin.all("internal_power")).filter(|power| {
            power.text("when").map_or(enabled, |when| when.split(['&', '*']).all(agrees))
        });
        mean(states.map(|power| units.cycle_energy_pj(power)))
    }
}
