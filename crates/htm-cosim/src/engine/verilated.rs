//! Verilator as an engine.

use std::path::{Path, PathBuf};

use anyhow::Result;
use netlist::{CLOCK, Design};
use netlist_sim::Coverage;
use verilator_sys::{Direction, Instance, Model, Options, PortId, PowerUp, Source};

use super::{Engine, Pin};
use crate::Fault;

/// Compiled Verilog that has the ports of a design.
#[derive(Clone)]
pub(crate) struct VerilatedModel {
    model: Model,
    clock: PortId,
    ports: [PortId; Pin::ALL.len()],
}

impl VerilatedModel {
    pub fn build(design: &Design, sources: &[Source], options: &Options) -> Result<Self> {
        let top = design.top();
        let model = Model::build(sources, &design.full_name(top), options)?;
        for port in &top.ports {
            let direction = match port.direction {
                netlist::Direction::Input => Direction::Input,
                netlist::Direction::Output => Direction::Output,
            };
            model.expect_port(&port.name, direction, top[port.signal].ty.bits())?;
        }
        model.expect_port(Pin::ResetN.name(), Direction::Input, 1)?;
        let clock = model.expect_port(CLOCK, Direction::Input, 1)?;
        let mut ports = [clock; _];
        for (port, pin) in ports.iter_mut().zip(Pin::ALL) {
            *port = model.port(pin.name())?;
        }
        Ok(VerilatedModel { model, clock, ports })
    }
}

pub(crate) struct Verilated {
    built: VerilatedModel,
    instance: Instance,
    waveform: Option<PathBuf>,
}

impl Verilated {
    pub fn new(built: &VerilatedModel) -> Result<Verilated> {
        Ok(Verilated { built: built.clone(), instance: built.model.instance()?, waveform: None })
    }

    /// Lets the inputs reach the outputs, as they can in Verilog that someone has edited.
    pub fn settle(&mut self) -> Result<(), Fault> {
        self.instance.eval().map_err(stopped)
    }
}

fn stopped(error: verilator_sys::Error) -> Fault {
    Fault::Stopped(error.to_string())
}

impl Engine for Verilated {
    fn bits(&self, pin: Pin) -> usize {
        self.built.model.ports()[self.built.ports[pin as usize].0].width
    }

    fn set(&mut self, pin: Pin, value: u64) {
        self.instance.set(self.built.ports[pin as usize], value);
    }

    fn set_words(&mut self, pin: Pin, words: &[u64]) {
        self.instance.set_words(self.built.ports[pin as usize], words);
    }

    fn get(&self, pin: Pin) -> u64 {
        self.instance.get(self.built.ports[pin as usize])
    }

    fn get_words(&self, pin: Pin, words: &mut [u64]) {
        self.instance.get_words(self.built.ports[pin as usize], words);
    }

    fn tick(&mut self) -> Result<(), Fault> {
        self.instance.tick(self.built.clock).map_err(stopped)
    }

    /// Only a new instance has new noise, so a waveform starts again.
    fn power_up(&mut self, seed: u64) -> Result<()> {
        self.instance = self.built.model.instance_with(PowerUp::Random(seed))?;
        self.waveform.take().map_or(Ok(()), |path| self.start_waveform(&path))
    }

    fn start_waveform(&mut self, path: &Path) -> Result<()> {
        self.waveform = Some(path.to_owned());
        Ok(self.instance.trace_to(path)?)
    }

    fn finish(self: Box<Self>) -> Result<Option<Coverage>> {
        Ok(None)
    }
}
