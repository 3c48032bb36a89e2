//! Phases and learned state, over the buses.

use anyhow::{Context, Result};
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_blocks::zeta::registers::{BUSY, PENDING};
use htm_model::Table;
use netlist_sim::Coverage;

use super::{Family, IDLE};
use crate::axi::Bus;
use crate::{Core, RunOptions, Variant};

/// The host of a running core. Every answer here comes from the RTL.
pub struct Driver<F> {
    /// The buses, for what the methods here do not cover.
    pub bus: Bus,
    pub(crate) config: F,
    pub(crate) learns: bool,
    pub(crate) layouts: Vec<StateTable>,
}

impl<F: Family> Driver<F> {
    /// Powers up a copy of `core`, with random contents, and resets it.
    pub fn new(core: &Core, options: &RunOptions) -> Result<Self> {
        let (config, variant) = (F::of(core.config())?, core.options().variant);
        Ok(Driver {
            bus: Bus::new(core.engine(options.coverage)?, config.patience(), options)?,
            config: config.clone(),
            learns: variant == Variant::Learning,
            layouts: config.layouts(variant),
        })
    }

    /// Writes in a learned state, such as a model's `tables`. Tables that the core lacks are
    /// passed over.
    pub fn load(&mut self, tables: &[Table]) -> Result<()> {
        let find = |layout: &StateTable| {
            let fits =
                |table: &&Table| table.name == layout.name && table.fields == layout.row.lanes;
            let table = tables.iter().find(fits).map(|table| (layout.clone(), &table.values));
            table.with_context(|| format!("the state has no {} that fits this core", layout.name))
        };
        let contents: Vec<_> = self.layouts.iter().map(find).collect::<Result<_>>()?;
        self.go_idle()?;
        for (layout, fields) in contents {
            self.bus.write_table(&layout, fields)?;
            if layout.extent == Extent::Count {
                self.wait_until_done()?;
            }
        }
        Ok(())
    }

    /// Completes the waveform, and gives the coverage if it was counted.
    pub fn finish(self) -> Result<Option<Coverage>> {
        self.bus.finish()
    }

    /// Goes idle and reads out the tables that the core has.
    pub(crate) fn read_tables(&mut self) -> Result<Vec<Table>> {
        self.go_idle()?;
        self.bus.read_tables(&self.layouts)
    }

    /// Asks for a phase, which the packets queued from now on belong to.
    pub(crate) fn request(&mut self, word: u32) -> Result<()> {
        self.bus.drain()?;
        self.wait_until_started()?;
        self.bus.write(F::PHASE, word)?;
        self.bus.place.sample = None;
        // What goes wrong while idle is the work of the phase before.
        if word != IDLE {
            self.bus.place.phase = F::phase_name(word);
        }
        Ok(())
    }

    pub(crate) fn enter(&mut self, word: u32) -> Result<()> {
        self.request(word)?;
        self.wait_until_started()
    }

    pub(crate) fn go_idle(&mut self) -> Result<()> {
        self.request(IDLE)?;
        self.wait_until_done()
    }

    fn wait_until_started(&mut self) -> Result<()> {
        self.bus.wait_for_zero(F::STATUS, PENDING, "STATUS.pending to fall")
    }

    pub(crate) fn wait_until_done(&mut self) -> Result<()> {
        self.bus.wait_for_zero(F::STATUS, BUSY, "STATUS.busy to fall")
    }

    pub(crate) fn wait_for_room_or_answer(&mut self) -> Result<()> {
        self.bus.wait("s_axis_tready", |bus| (bus.queued() == 0 || bus.has_packet()).then_some(()))
    }

    /// Sends packets from `unsent` back to back, until the next result is whole.
    pub(crate) fn exchange(
        &mut self,
        unsent: &mut impl Iterator<Item = impl AsRef<[u8]>>,
    ) -> Result<F::Answer> {
        while !self.bus.has_packet() {
            if self.bus.queued() == 0 {
                let Some(packet) = unsent.next() else { break };
                self.bus.queue(packet.as_ref(), true);
            }
            self.wait_for_room_or_answer()?;
        }
        self.receive()
    }

    pub(crate) fn receive(&mut self) -> Result<F::Answer> {
        let packet = self.bus.receive()?;
        self.config.decode(&packet).map_err(|fault| self.bus.mismatch(fault))
    }
}
