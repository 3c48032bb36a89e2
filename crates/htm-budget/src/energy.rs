//! Energy, from the switching that a simulation counted and the library's figures.
//!
//! It leaves out wires, glitches, fan-out buffers and the clock tree's own cells, and so is low.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use netlist::{Design, Memory, SignalId};
use netlist_sim::{Activity, MemoryActivity};
use serde::{Deserialize, Serialize};

use crate::hierarchy::{Placed, placements};
use crate::logic::{self, Fabric, Part};
use crate::memory::Storage;
use crate::packing::MacroPacking;
use crate::{Budget, Options, Power, Target, Tech};

/// The energy of one inference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Energy {
    /// Switching of gates outside the memories.
    pub gates_pj: f64,
    /// Switching of flip-flops outside the memories.
    pub flip_flops_pj: f64,
    /// The clock pins of all flip-flops, those of memories too. No clock is gated.
    pub clock_pj: f64,
    /// Reading and writing memories.
    pub memories_pj: f64,
    /// Leakage, for as long as an inference takes at the assumed clock.
    pub leakage_pj: f64,
}

impl Energy {
    /// The sum of its parts.
    pub fn total_pj(&self) -> f64 {
        self.gates_pj + self.flip_flops_pj + self.clock_pj + self.memories_pj + self.leakage_pj
    }

    /// From the `activity` of `design` over a run of `inferences` inferences.
    pub fn new(
        design: &Design,
        tech: &Tech,
        options: &Options,
        activity: &Activity,
        inferences: usize,
    ) -> Result<Energy> {
        ensure!(inferences > 0, "energy needs at least one inference");
        let mut meter = Meter::new(tech, activity)?;
        let (mut macros_um2, mut leakage_nw) = (0.0, 0.0);
        for placed in placements(design) {
            meter.logic(&placed);
            for memory in &placed.module.memories {
                let path = placed.path_of(&memory.name);
                let used = activity.memories.iter().find(|used| used.name == path);
                let used = used.with_context(|| format!("the simulation had no memory {path}"))?;
                let storage = Storage::new(placed.module, memory, tech, options.memories);
                meter.memory(&placed, memory, &storage, used);
                for sram in storage.macros.iter().flat_map(MacroPacking::macros) {
                    macros_um2 += sram.area_um2;
                    leakage_nw += sram.leakage_nw;
                }
            }
        }
        let budget = Budget::new(design, tech, options.memories)?;
        let (flip_flops, cycles) = (budget.flip_flops as f64, activity.cycles as f64);
        let gates_um2 =
            budget.area_um2.unwrap_or(0.0) - macros_um2 - flip_flops * meter.price(Part::FlipFlop);
        let Meter { power, spent, .. } = meter;
        leakage_nw +=
            gates_um2 * power.gate_leakage_nw_per_um2 + flip_flops * power.flip_flop_leakage_nw;
        let each = |pj: f64| pj / inferences as f64;
        Ok(Energy {
            gates_pj: each(spent.gates_pj),
            flip_flops_pj: each(spent.flip_flops_pj),
            clock_pj: each(flip_flops * cycles * power.flip_flop_clock_pj),
            memories_pj: each(spent.memories_pj),
            // A nanowatt for a microsecond is a thousandth of a picojoule.
            leakage_pj: each(leakage_nw * cycles / options.clock_mhz / 1000.0),
        })
    }
}

impl Tech {
    /// Its energy figures, or an error that says why it has none.
    pub fn power(&self) -> Result<Power> {
        match &self.target {
            Target::Cells(cells) => cells.power.with_context(|| {
                format!("tech {} has no energy figures: its library states no voltage", self.name)
            }),
            Target::Fpga(_) => bail!("energy needs a cell library, and {} is an FPGA", self.name),
        }
    }
}

struct Meter<'a> {
    tech: &'a Tech,
    power: Power,
    cycles: f64,
    toggles: HashMap<(&'a str, SignalId), u64>,
    spent: Energy,
}

impl<'a> Meter<'a> {
    fn new(tech: &'a Tech, activity: &'a Activity) -> Result<Meter<'a>> {
        let toggles = activity.signals.iter().map(|s| ((&*s.instance, s.signal), s.toggles));
        let (power, cycles) = (tech.power()?, activity.cycles as f64);
        Ok(Meter { tech, power, cycles, toggles: toggles.collect(), spent: Energy::default() })
    }

    fn price(&self, part: Part) -> f64 {
        self.tech.prices.get(&part).copied().unwrap_or(0.0)
    }

    /// How often a bit of these signals changed, on average, in all copies together.
    fn toggles_per_bit(&self, placed: &Placed, signals: &[SignalId]) -> f64 {
        let toggles = signals.iter().filter_map(|&id| self.toggles.get(&(&*placed.path, id)));
        let bits: usize = signals.iter().map(|&id| placed.module[id].ty.bits()).sum();
        toggles.sum::<u64>() as f64 / bits as f64
    }

    /// An operator's gates are taken to switch as often as the bits that go in and out of it.
    fn logic(&mut self, placed: &Placed) {
        let rates = placed.module.nodes.iter().enumerate().map(|(index, node)| {
            let mut signals = node.op.operands();
            signals.retain(|&id| !matches!(placed.module[id].op, netlist::Op::Const(_)));
            signals.push(SignalId(index));
            self.toggles_per_bit(placed, &signals)
        });
        let rates: Vec<_> = rates.collect();
        logic::visit(placed.module, Fabric::Cells, |node, part| match part {
            Part::FlipFlop => {
                self.spent.flip_flops_pj += rates[node] * self.power.flip_flop_toggle_pj
            }
            _ => self.spent.gates_pj += rates[node] * self.gate_pj(part),
        });
    }

    fn gate_pj(&self, part: Part) -> f64 {
        self.price(part) * self.power.gate_toggle_pj_per_um2
    }

    fn memory(&mut self, placed: &Placed, memory: &Memory, built: &Storage, used: &MemoryActivity) {
        let muxes = built.parts.get(&Part::ReadMux).copied().unwrap_or(0.0);
        let reading = muxes * self.toggles_per_bit(placed, &[memory.read_data]);
        let storing = match &built.macros {
            Some(macros) => self.macro_accesses(macros, memory.banks, used),
            None => {
                // A write changes half of a row's bits.
                let changes = used.rows_written as f64 * memory.row.bits() as f64 / 2.0;
                changes * (self.power.flip_flop_toggle_pj + self.gate_pj(Part::StoredBit))
            }
        };
        self.spent.memories_pj += reading * self.gate_pj(Part::ReadMux) + storing;
    }

    /// A read wakes one macro of each column, and a write only the columns of its banks.
    fn macro_accesses(&self, packing: &MacroPacking, banks: usize, used: &MemoryActivity) -> f64 {
        let rows_per_column = banks.min(packing.columns.len()) as f64;
        let writes = (used.rows_written as f64 / rows_per_column).min(used.writes as f64);
        let mut energy = 0.0;
        for column in &packing.columns {
            let words: usize = column.stack.iter().map(|sram| sram.words).sum();
            for sram in &column.stack {
                let share = sram.words as f64 / words as f64;
                let (reads, writes) = (share * used.reads as f64, share * writes);
                let idle = (self.cycles - reads - writes).max(0.0);
                energy += reads * sram.read_pj + writes * sram.write_pj + idle * sram.idle_pj;
            }
        }
        energy
    }
}
