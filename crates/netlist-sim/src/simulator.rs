//! The running design: ports, the clock, and what watches it.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use bitvec::prelude::*;
use netlist::{Direction, Module, RESET, Ty};
use rand::SeedableRng;

use crate::activity::{Activity, ActivityCounter};
use crate::coverage::{Coverage, CoverageCounter};
use crate::engine::Reference;
use crate::hierarchy::{Hierarchy, Site};
use crate::waveform::Waveform;

/// Index into [`Simulator::ports`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PortId(pub usize);

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortInfo {
    /// The name in Verilog.
    pub name: String,
    /// Which way it points.
    pub direction: Direction,
    /// Bits in all lanes together.
    pub bits: usize,
    /// Its lanes.
    pub ty: Ty,
}

/// A running design. Inputs, registers and memories start at 0, so reset starts asserted.
pub struct Simulator {
    hierarchy: Arc<Hierarchy>,
    engine: Reference,
    ports: Vec<PortInfo>,
    values: Vec<Vec<u64>>,
    cycle: u64,
    waveform: Option<(Waveform, Vec<Site>)>,
    coverage: Option<(CoverageCounter, Vec<Site>)>,
    activity: Option<(ActivityCounter, Vec<Site>)>,
}

impl Simulator {
    /// Compiles `top` and everything below it.
    pub fn new(top: &Arc<Module>) -> Result<Simulator> {
        let ports =
            top.ports.iter().map(|port| (port.name.as_str(), port.direction, top[port.signal].ty));
        let ports: Vec<_> = (ports.chain([(RESET, Direction::Input, Ty::BIT)]))
            .map(|(name, direction, ty)| PortInfo {
                name: name.to_owned(),
                direction,
                bits: ty.bits(),
                ty,
            })
            .collect();
        let values = ports.iter().map(|port| vec![0; port.ty.lanes]).collect();
        let (hierarchy, engine) = (Arc::new(Hierarchy::new(top)), Reference::new(top));
        let mut simulator = Simulator {
            hierarchy,
            engine,
            ports,
            values,
            cycle: 0,
            waveform: None,
            coverage: None,
            activity: None,
        };
        simulator.eval();
        Ok(simulator)
    }

    /// A second simulator in the same state, which shares the compiled code and watches nothing.
    pub fn fork(&self) -> Simulator {
        Simulator {
            hierarchy: self.hierarchy.clone(),
            engine: self.engine.clone(),
            ports: self.ports.clone(),
            values: self.values.clone(),
            cycle: self.cycle,
            waveform: None,
            coverage: None,
            activity: None,
        }
    }

    /// The module's ports in order, then [`RESET`].
    pub fn ports(&self) -> &[PortInfo] {
        &self.ports
    }

    /// Finds a port by its name in Verilog.
    pub fn port(&self, name: &str) -> Option<PortId> {
        self.ports.iter().position(|port| port.name == name).map(PortId)
    }

    /// Drives an input with `value`, cut or filled with zeros to its size.
    pub fn set(&mut self, port: PortId, value: u64) {
        self.set_words(port, &[value]);
    }

    /// The lowest 64 bits of a port.
    pub fn get(&self, port: PortId) -> u64 {
        let mut word = [0];
        self.get_words(port, &mut word);
        word[0]
    }

    /// Drives an input with a packed vector, lowest word first, cut or filled with zeros.
    pub fn set_words(&mut self, port: PortId, words: &[u64]) {
        let lanes = words.view_bits::<Lsb0>().chunks(self.ports[port.0].ty.width as usize);
        self.set_lanes(port, &lanes.map(|lane| lane.load_le::<u64>() as i64).collect::<Vec<_>>());
    }

    /// Fills `words` with a port's packed vector, lowest word first, and then zeros.
    pub fn get_words(&self, port: PortId, words: &mut [u64]) {
        words.fill(0);
        let lanes = words.view_bits_mut::<Lsb0>().chunks_mut(self.ports[port.0].ty.width as usize);
        lanes.zip(&self.values[port.0]).for_each(|(lane, &bits)| lane.store_le(bits));
    }

    /// Drives an input lane by lane. Values are cut to the width; missing lanes are 0.
    pub fn set_lanes(&mut self, port: PortId, lanes: &[i64]) {
        let ty = self.ports[port.0].ty;
        let lanes: Vec<_> = (0..ty.lanes)
            .map(|i| lanes.get(i).map_or(0, |&lane| lane as u64 & ty.mask()))
            .collect();
        if self.values[port.0] == lanes {
            return;
        }
        self.values[port.0].clone_from(&lanes);
        if port.0 == self.ports.len() - 1 {
            self.engine.running = lanes[0] == 1;
        } else {
            self.engine.set(port.0, lanes);
        }
    }

    /// A port's lanes; signed ones keep their sign.
    pub fn get_lanes(&self, port: PortId) -> Vec<i64> {
        self.values[port.0].iter().map(|&bits| self.ports[port.0].ty.value(bits) as i64).collect()
    }

    /// Brings the outputs up to date with the inputs.
    pub fn eval(&mut self) {
        for (port, lanes) in self.hierarchy.units[0].module.ports.iter().zip(&mut self.values) {
            *lanes = self.engine.value(0, port.signal);
        }
    }

    fn sample(engine: &mut Reference, hierarchy: &Hierarchy, sites: &[Site]) -> Vec<Vec<u64>> {
        let mut sample = |site: &Site| {
            let first: usize = hierarchy.units[..site.unit].iter().map(|unit| unit.copies).sum();
            let copies =
                hierarchy.ty(*site).lanes / hierarchy.units[site.unit].module[site.signal].ty.lanes;
            (first..first + copies).flat_map(|scope| engine.value(scope, site.signal)).collect()
        };
        sites.iter().map(&mut sample).collect()
    }

    /// One rising clock edge with the inputs as they stand. The outputs are then up to date.
    pub fn tick(&mut self) {
        let reset = !self.engine.running;
        if let Some((waveform, sites)) = &mut self.waveform {
            waveform.record(
                self.cycle,
                reset,
                &Self::sample(&mut self.engine, &self.hierarchy, sites),
            );
        }
        if let (Some((coverage, sites)), false) = (&mut self.coverage, reset) {
            coverage.record(&Self::sample(&mut self.engine, &self.hierarchy, sites));
        }
        if let Some((activity, sites)) = &mut self.activity {
            activity.record(&Self::sample(&mut self.engine, &self.hierarchy, sites));
        }
        self.engine.tick();
        self.cycle += 1;
        self.eval();
    }

    /// Clock edges so far.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// Fills every register and memory with noise, as at power-up.
    pub fn randomize(&mut self, seed: u64) {
        self.engine.randomize(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        self.eval();
    }

    /// Writes a VCD of every named signal to `sink`, from this cycle on.
    pub fn start_waveform(&mut self, sink: impl Write + Send + 'static) -> Result<()> {
        self.stop_waveform()?;
        self.waveform =
            Some(Waveform::new(&self.hierarchy, Box::new(sink)).context("writing the waveform")?);
        Ok(())
    }

    /// Ends the waveform, if there is one, with this cycle, and reports any failure to write it.
    pub fn stop_waveform(&mut self) -> Result<()> {
        let Some((mut waveform, sites)) = self.waveform.take() else { return Ok(()) };
        let reset = !self.engine.running;
        waveform.record(
            self.cycle,
            reset,
            &Self::sample(&mut self.engine, &self.hierarchy, &sites),
        );
        waveform.finish().context("writing the waveform")
    }

    /// Counts states and covers from now on, from 0.
    pub fn start_coverage(&mut self) -> Result<()> {
        self.coverage = Some(CoverageCounter::new(&self.hierarchy));
        Ok(())
    }

    /// What was reached since [`Simulator::start_coverage`].
    pub fn coverage(&self) -> Option<Coverage> {
        self.coverage.as_ref().map(|(counter, _)| counter.report())
    }

    /// Counts toggles and memory accesses from now on, from 0. This is slow.
    pub fn start_activity(&mut self) -> Result<()> {
        self.activity = Some(ActivityCounter::new(&self.hierarchy));
        Ok(())
    }

    /// What switched since [`Simulator::start_activity`].
    pub fn activity(&self) -> Option<&Activity> {
        self.activity.as_ref().map(|(counter, _)| &counter.activity)
    }
}
