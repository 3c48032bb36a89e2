//! Trains and classifies over the buses. Every answer here comes from the RTL.

use anyhow::{Result, ensure};
use htm_blocks::zeta::registers::Phase;
use htm_model::Table;

use super::family::phase_word;
use super::schedule::{check_examples, check_images, passes};
use super::{Answer, Driver};
use crate::Progress;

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

impl Driver {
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
            self.enter(phase_word(pass.phase, pass.epoch))?;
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
        self.enter(phase_word(Phase::Infer, 0))?;
        self.bus.take_first_beat();
        let (mut run, mut unsent, mut start) = (Inference::default(), images.iter(), None);
        for sample in 0..images.len() {
            self.bus.place.sample = Some(sample);
            run.answers.push(self.exchange(&mut unsent)?);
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

    /// Goes idle and reads out the learned state.
    pub fn read_state(&mut self) -> Result<Vec<Table>> {
        let mut tables = self.read_tables()?;
        let columns = self.config.levels[0].columns;
        if self.learns && columns.fraction_bits == 0 && !columns.fixed {
            // A number of no bits needs no memory, and is 0.
            for at in (0..tables.len()).rev() {
                let Table { name, fields, values } = &tables[at];
                if let Some(node) = name.strip_suffix("centres") {
                    let zeros = vec![0; values.len()];
                    tables.insert(at + 1, Table::new(&format!("{node}fractions"), *fields, zeros));
                }
            }
        }
        Ok(tables)
    }
}
