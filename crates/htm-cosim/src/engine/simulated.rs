//! The netlist simulator as an engine.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use netlist_sim::{Coverage, PortId, Simulator};

use super::{Engine, Pin};
use crate::Fault;

pub(crate) struct Simulated {
    simulator: Simulator,
    ports: [PortId; Pin::ALL.len()],
}

impl Simulated {
    pub fn new(simulator: Simulator) -> Result<Simulated> {
        let mut ports = [PortId(0); _];
        for (port, name) in ports.iter_mut().zip(Pin::ALL.iter().map(|pin| pin.name())) {
            *port = simulator.port(name).with_context(|| format!("the core has no `{name}`"))?;
        }
        Ok(Simulated { simulator, ports })
    }
}

impl Engine for Simulated {
    fn bits(&self, pin: Pin) -> usize {
        self.simulator.ports()[self.ports[pin as usize].0].bits
    }

    fn set(&mut self, pin: Pin, value: u64) {
        self.simulator.set(self.ports[pin as usize], value);
    }

    fn set_words(&mut self, pin: Pin, words: &[u64]) {
        self.simulator.set_words(self.ports[pin as usize], words);
    }

    fn get(&self, pin: Pin) -> u64 {
        self.simulator.get(self.ports[pin as usize])
    }

    fn get_words(&self, pin: Pin, words: &mut [u64]) {
        self.simulator.get_words(self.ports[pin as usize], words);
    }

    fn tick(&mut self) -> Result<(), Fault> {
        self.simulator.tick();
        Ok(())
    }

    fn power_up(&mut self, seed: u64) -> Result<()> {
        self.simulator.randomize(seed);
        Ok(())
    }

    fn start_waveform(&mut self, path: &Path) -> Result<()> {
        let file =
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        self.simulator.start_waveform(file)
    }

    fn simulator(&mut self) -> Option<&mut Simulator> {
        Some(&mut self.simulator)
    }

    fn finish(mut self: Box<Self>) -> Result<Option<Coverage>> {
        self.simulator.stop_waveform()?;
        Ok(self.simulator.coverage())
    }
}
