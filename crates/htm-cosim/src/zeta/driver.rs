//! Trains and classifies over the buses. Every answer here comes from the RTL.

use anyhow::{Context, Result, ensure};
use htm_blocks::bus::state_table::{Extent, StateTable};
use htm_blocks::zeta::Sizes;
use htm_blocks::zeta::registers::{BUSY, PENDING, PHASE, PHASE_CODE, PHASE_EPOCH, Phase, STATUS};
use htm_config::ZetaConfig;
use htm_model::Table;
use netlist_sim::Coverage;

use super::Answer;
use super::schedule::{check_examples, check_images, passes, patience};
use crate::axi::Bus;
use crate::{Core, Progress, RunOptions, Variant};

/// The host of a running zeta core.
pub struct Driver {
    /// The buses, for what the methods here do not cover.
    pub bus: Bus,
    pub(super) config: ZetaConfig,
    pub(super) learns: bool,
    pub(super) layouts: Vec<StateTable>,
}

/// What [`Driver::train`] gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Training {
    /// The learned state, read from the core, as `ZetaModel::from_tables` takes it.
    pub tables: Vec<Table>,
    /// Every cycle from reset to trained. Reading the state out is not counted.
    pub cycles: u64,
    /// The name and cycles of each phase and epoch, which add up to `cycles`.
    pub phases: Vec<(String, u64)>,
}

/// What [`Driver::classify`] gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inference {
    /// One for each image.
    pub answers: Vec<Answer>,
    /// From the first beat in to the last beat out, both counted.
    pub cycles: u64,
    /// The same for the first image alone, which finds the core empty.
    pub latency: u64,
}

/// What PHASE holds in a phase.
pub(super) fn phase_word(phase: Phase, epoch: usize) -> u32 {
    PHASE_CODE.put(phase as u32) | PHASE_EPOCH.put(epoch as u32)
}

impl Driver {
    /// Powers up a copy of `core`, with random contents, and resets it.
    pub fn new(core: &Core, options: &RunOptions) -> Result<Driver> {
        let (config, variant) = (core.config().zeta()?, core.options().variant);
        Ok(Driver {
            bus: Bus::new(core.engine(options.coverage)?, patience(config), options)?,
            config: config.clone(),
            learns: variant == Variant::Learning,
            layouts: Sizes::new(config, variant).state_tables(),
        })
    }

    /// Resets the core, and runs every phase on `images` in the order given.
    pub fn train<I: AsRef<[u8]>, L: Copy + Into<usize>>(
        &mut self,
        images: &[I],
        labels: &[L],
        mut progress: impl FnMut(Progress),
    ) -> Result<Training> {
        ensure!(self.learns, "an inference-only core cannot train");
        check_examples(&self.config, images, labels)?;
        let passes = passes(&self.config, images.len());
        let (mut done, total) = (0, passes.iter().map(|pass| pass.images).sum());
        self.bus.reset()?;
        let start = self.bus.cycle();
        let mut phases: Vec<(String, u64)> = Vec::new();
        let mut last_end = start;
        let mut end_phase = |phases: &mut Vec<(String, u64)>, now: u64| {
            if let Some((_, cycles)) = phases.last_mut() {
                *cycles = now - std::mem::replace(&mut last_end, now);
            }
        };
        for pass in passes {
            self.enter(pass.phase, pass.epoch)?;
            end_phase(&mut phases, self.bus.cycle());
            phases.push((self.bus.place.phase.clone(), 0));
            for (sample, (image, &label)) in images.iter().zip(labels).take(pass.images).enumerate()
            {
                self.bus.place.sample = Some(sample);
                self.bus.queue(&[label.into() as u8], false);
                self.bus.queue(image.as_ref(), true);
                self.bus.drain()?;
                done += 1;
                progress(Progress { phase: &self.bus.place.phase, done, total });
            }
        }
        self.go_idle()?;
        let end = self.bus.cycle();
        end_phase(&mut phases, end);
        Ok(Training { tables: self.read_state()?, cycles: end - start, phases })
    }

    /// Streams `images` through the core, back to back.
    pub fn classify<I: AsRef<[u8]>>(
        &mut self,
        images: &[I],
        mut progress: impl FnMut(Progress),
    ) -> Result<Inference> {
        check_images(&self.config, images)?;
        self.enter(Phase::Infer, 0)?;
        self.bus.take_first_beat();
        let (mut run, mut unsent, mut start) = (Inference::default(), images.iter(), None);
        for sample in 0..images.len() {
            self.bus.place.sample = Some(sample);
            while !self.bus.has_packet() {
                let Some(image) = unsent.as_slice().first() else { break };
                if self.bus.queued() == 0 {
                    self.bus.queue(image.as_ref(), true);
                    unsent.next();
                }
                self.wait_for_room_or_answer()?;
            }
            run.answers.push(self.receive()?);
            start = start.or(self.bus.take_first_beat());
            run.cycles = self.bus.cycle() - start.unwrap_or_default();
            if sample == 0 {
                run.latency = run.cycles;
            }
            progress(Progress {
                phase: Phase::Infer.name(),
                done: sample + 1,
                total: images.len(),
            });
        }
        Ok(run)
    }

    /// Writes in a learned state, such as `ZetaModel::tables`. Tables that the core lacks are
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

    /// Goes idle and reads out the learned state.
    pub fn read_state(&mut self) -> Result<Vec<Table>> {
        self.go_idle()?;
        let mut tables = self.bus.read_tables(&self.layouts)?;
        if self.learns && self.config.levels[0].columns.fraction_bits == 0 {
            // A number of no bits needs no memory, and is 0.
            let Table { fields, values, .. } = &tables[1];
            tables.insert(2, Table::new("level0.fractions", *fields, vec![0; values.len()]));
        }
        Ok(tables)
    }

    /// Completes the waveform, and gives the coverage if it was counted.
    pub fn finish(self) -> Result<Option<Coverage>> {
        self.bus.finish()
    }

    /// Asks for a phase, which the packets queued from now on belong to.
    pub(super) fn request(&mut self, phase: Phase, epoch: usize) -> Result<()> {
        self.bus.drain()?;
        self.wait_until_started()?;
        self.bus.write(PHASE, phase_word(phase, epoch))?;
        self.bus.place.sample = None;
        match phase {
            // What goes wrong while idle is the work of the phase before.
            Phase::Idle => {}
            Phase::LearnTop => self.bus.place.phase = format!("learn_top epoch {epoch}"),
            _ => self.bus.place.phase = phase.name().to_owned(),
        }
        Ok(())
    }

    fn enter(&mut self, phase: Phase, epoch: usize) -> Result<()> {
        self.request(phase, epoch)?;
        self.wait_until_started()
    }

    fn go_idle(&mut self) -> Result<()> {
        self.request(Phase::Idle, 0)?;
        self.wait_until_done()
    }

    pub(super) fn wait_until_started(&mut self) -> Result<()> {
        self.bus.wait_for_zero(STATUS, PENDING, "STATUS.pending to fall")
    }

    pub(super) fn wait_until_done(&mut self) -> Result<()> {
        self.bus.wait_for_zero(STATUS, BUSY, "STATUS.busy to fall")
    }

    pub(super) fn wait_for_room_or_answer(&mut self) -> Result<()> {
        self.bus.wait("s_axis_tready", |bus| (bus.queued() == 0 || bus.has_packet()).then_some(()))
    }

    pub(super) fn receive(&mut self) -> Result<Answer> {
        let packet = self.bus.receive()?;
        Answer::decode(&self.config, &packet).map_err(|fault| self.bus.mismatch(fault))
    }
}
