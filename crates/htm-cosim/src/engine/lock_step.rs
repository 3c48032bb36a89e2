//! Both engines as one, compared on every output in every cycle.

use std::path::{Path, PathBuf};

use anyhow::Result;
use netlist_sim::Coverage;

use super::{Engine, Pin, Simulated, Verilated};
use crate::Fault;

pub(crate) struct LockStep {
    simulated: Simulated,
    verilated: Verilated,
    /// Until the first clock edge, the outputs show each engine's own power-up noise.
    clocked: bool,
    /// For each output, room for its value in each engine.
    outputs: Vec<(Pin, Vec<u64>, Vec<u64>)>,
}

/// Where Verilator's waveform goes when the simulator's goes to `path`.
pub(crate) fn verilator_waveform(path: &Path) -> PathBuf {
    path.with_extension("verilator.vcd")
}

impl LockStep {
    pub fn new(simulated: Simulated, verilated: Verilated) -> LockStep {
        let room = |pin| vec![0; simulated.bits(pin).div_ceil(64)];
        let outputs = Pin::OUTPUTS.iter().map(|&pin| (pin, room(pin), room(pin))).collect();
        LockStep { simulated, verilated, clocked: false, outputs }
    }

    /// Looks just before the edge, where the host's flip-flops would.
    fn compare(&mut self) -> Result<(), Fault> {
        self.verilated.settle()?;
        for (pin, simulator, verilator) in &mut self.outputs {
            self.simulated.get_words(*pin, simulator);
            self.verilated.get_words(*pin, verilator);
            if simulator != verilator {
                let (simulator, verilator) = (simulator.clone(), verilator.clone());
                return Err(Fault::Port { signal: pin.name(), simulator, verilator });
            }
        }
        Ok(())
    }
}

impl Engine for LockStep {
    fn bits(&self, pin: Pin) -> usize {
        self.simulated.bits(pin)
    }

    fn set(&mut self, pin: Pin, value: u64) {
        self.simulated.set(pin, value);
        self.verilated.set(pin, value);
    }

    fn set_words(&mut self, pin: Pin, words: &[u64]) {
        self.simulated.set_words(pin, words);
        self.verilated.set_words(pin, words);
    }

    fn get(&self, pin: Pin) -> u64 {
        self.simulated.get(pin)
    }

    fn get_words(&self, pin: Pin, words: &mut [u64]) {
        self.simulated.get_words(pin, words);
    }

    fn tick(&mut self) -> Result<(), Fault> {
        let compared = if self.clocked { self.compare() } else { Ok(()) };
        self.clocked = true;
        // Even after a difference, so that the waveforms show its cycle.
        compared.and(self.simulated.tick()).and(self.verilated.tick())
    }

    /// Each engine has a generator of its own, so their noise differs.
    fn power_up(&mut self, seed: u64) -> Result<()> {
        self.clocked = false;
        self.simulated.power_up(seed)?;
        self.verilated.power_up(seed)
    }

    fn start_waveform(&mut self, path: &Path) -> Result<()> {
        self.simulated.start_waveform(path)?;
        self.verilated.start_waveform(&verilator_waveform(path))
    }

    fn finish(self: Box<Self>) -> Result<Option<Coverage>> {
        Box::new(self.simulated).finish()
    }
}
