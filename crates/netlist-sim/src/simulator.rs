//! The running design: ports, the clock, and what watches it.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use bitvec::prelude::*;
use netlist::{Direction, Module, RESET, Ty};

use crate::activity::{Activity, ActivityCounter};
use crate::arena::Arena;
use crate::coverage::{Coverage, CoverageCounter};
use crate::hierarchy::Hierarchy;
use crate::program::{Probe, Program};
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

/// How a port's packed words lie in the arena.
#[derive(Clone)]
struct Words {
    offset: usize,
    count: usize,
    /// The bits of the last word that belong to the port.
    last_mask: u64,
    is_input: bool,
    /// The flags to raise when it changes.
    readers: Vec<usize>,
}

/// What looks at the design before each clock edge.
#[derive(Default)]
struct Watchers {
    waveform: Option<Waveform>,
    /// Kept between waveforms, since it takes a while to compile.
    waveform_probe: Option<Probe>,
    coverage: Option<(CoverageCounter, Probe)>,
    activity: Option<(ActivityCounter, Probe)>,
}

/// A running design. Inputs, registers and memories start at 0, so reset starts asserted.
pub struct Simulator {
    program: Arc<Program>,
    arena: Arena,
    ports: Vec<PortInfo>,
    words: Vec<Words>,
    reset_offset: usize,
    cycle: u64,
    watchers: Option<Box<Watchers>>,
}

impl Simulator {
    /// Compiles `top` and everything below it. [`Simulator::fork`] gives more without compiling.
    pub fn new(top: &Arc<Module>) -> Result<Simulator> {
        let program = Program::new(Hierarchy::new(top))
            .with_context(|| format!("compiling `{}` for simulation", top.name))?;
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
        let words: Vec<_> = (ports.iter().zip(program.ports()))
            .map(|(port, (offset, readers))| Words {
                offset,
                count: port.bits.div_ceil(64),
                last_mask: u64::MAX >> (port.bits.next_multiple_of(64) - port.bits),
                is_input: port.direction == Direction::Input,
                readers: readers.to_vec(),
            })
            .collect();
        let (arena, reset_offset) = (program.arena(), words[top.ports.len()].offset);
        let program = Arc::new(program);
        let mut simulator =
            Simulator { program, arena, ports, words, reset_offset, cycle: 0, watchers: None };
        simulator.eval();
        Ok(simulator)
    }

    /// A second simulator in the same state, which shares the compiled code and watches nothing.
    pub fn fork(&self) -> Simulator {
        Simulator {
            program: Arc::clone(&self.program),
            arena: self.arena.clone(),
            ports: self.ports.clone(),
            words: self.words.clone(),
            watchers: None,
            ..*self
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
    ///
    /// # Panics
    ///
    /// Like the other setters, if the port is an output.
    #[inline]
    pub fn set(&mut self, port: PortId, value: u64) {
        self.set_words(port, &[value]);
    }

    /// The lowest 64 bits of a port.
    #[inline]
    pub fn get(&self, port: PortId) -> u64 {
        self.arena.word(self.words[port.0].offset)
    }

    /// Drives an input with a packed vector, lowest word first, cut or filled with zeros.
    #[inline]
    pub fn set_words(&mut self, port: PortId, words: &[u64]) {
        let place = &self.words[port.0];
        assert!(place.is_input, "`{}` is an output", self.ports[port.0].name);
        for number in 0..place.count {
            let mask = if number + 1 == place.count { place.last_mask } else { u64::MAX };
            let (offset, word) =
                (place.offset + 8 * number, words.get(number).unwrap_or(&0) & mask);
            if self.arena.word(offset) != word {
                self.arena.set_word(offset, word);
                self.arena.raise(&place.readers);
            }
        }
    }

    /// Fills `words` with a port's packed vector, lowest word first, and then zeros.
    #[inline]
    pub fn get_words(&self, port: PortId, words: &mut [u64]) {
        let place = &self.words[port.0];
        for (number, word) in words.iter_mut().enumerate() {
            *word =
                if number < place.count { self.arena.word(place.offset + 8 * number) } else { 0 };
        }
    }

    /// Drives an input lane by lane. Values are cut to the width; missing lanes are 0.
    pub fn set_lanes(&mut self, port: PortId, lanes: &[i64]) {
        let mut bits = bitvec![u64, Lsb0; 0; self.ports[port.0].bits];
        let fields = bits.chunks_mut(self.ports[port.0].ty.width as usize);
        fields.zip(lanes).for_each(|(field, &lane)| field.store_le(lane as u64));
        self.set_words(port, bits.as_raw_slice());
    }

    /// A port's lanes; signed ones keep their sign.
    pub fn get_lanes(&self, port: PortId) -> Vec<i64> {
        let ty = self.ports[port.0].ty;
        let mut bits = bitvec![u64, Lsb0; 0; ty.bits()];
        self.get_words(port, bits.as_raw_mut_slice());
        bits.chunks(ty.width as usize).map(|field| ty.value(field.load_le()) as i64).collect()
    }

    /// Brings the outputs up to date with the inputs.
    #[inline]
    pub fn eval(&mut self) {
        self.program.settle(&mut self.arena);
    }

    /// One rising clock edge with the inputs as they stand. The outputs are then up to date.
    #[inline]
    pub fn tick(&mut self) {
        if self.watchers.is_some() {
            self.watch();
        }
        self.program.clock_edge(&mut self.arena);
        if self.is_in_reset() {
            self.program.reset(&mut self.arena);
        }
        self.cycle += 1;
        self.eval();
    }

    #[inline]
    fn is_in_reset(&self) -> bool {
        self.arena.word(self.reset_offset) == 0
    }

    #[cold]
    fn watch(&mut self) {
        self.eval();
        self.record_waveform();
        let reset = self.is_in_reset();
        let Some(watchers) = &mut self.watchers else { return };
        if let (Some((coverage, probe)), false) = (&mut watchers.coverage, reset) {
            coverage.record(probe.sample(&mut self.arena));
        }
        if let Some((activity, probe)) = &mut watchers.activity {
            activity.record(probe.sample(&mut self.arena));
        }
    }

    fn record_waveform(&mut self) {
        let reset = self.is_in_reset();
        if let Some(Watchers { waveform: Some(waveform), waveform_probe: Some(probe), .. }) =
            self.watchers.as_deref_mut()
        {
            waveform.record(self.cycle, reset, probe.sample(&mut self.arena));
        }
    }

    /// Clock edges so far.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// Fills every register and memory with noise, as at power-up. A register that has the same
    /// inputs in all copies of an instance gets the same noise in all.
    pub fn randomize(&mut self, seed: u64) {
        self.program.randomize(&mut self.arena, seed);
        self.eval();
    }

    /// Writes a VCD of every named signal to `sink`, from this cycle on.
    pub fn start_waveform(&mut self, sink: impl Write + Send + 'static) -> Result<()> {
        self.stop_waveform()?;
        let (waveform, sites) = Waveform::new(&self.program.hierarchy, Box::new(sink))
            .context("writing the waveform")?;
        let watchers = self.watchers.get_or_insert_default();
        if watchers.waveform_probe.is_none() {
            watchers.waveform_probe = Some(self.program.probe(&sites, &mut self.arena)?);
        }
        watchers.waveform = Some(waveform);
        Ok(())
    }

    /// Ends the waveform, if there is one, with this cycle, and reports any failure to write it.
    pub fn stop_waveform(&mut self) -> Result<()> {
        self.eval();
        self.record_waveform();
        let waveform = self.watchers.as_mut().and_then(|watchers| watchers.waveform.take());
        waveform.map_or(Ok(()), Waveform::finish).context("writing the waveform")
    }

    /// Counts states and covers from now on, from 0.
    pub fn start_coverage(&mut self) -> Result<()> {
        let (counter, sites) = CoverageCounter::new(&self.program.hierarchy);
        let probe = self.program.probe(&sites, &mut self.arena)?;
        self.watchers.get_or_insert_default().coverage = Some((counter, probe));
        Ok(())
    }

    /// What was reached since [`Simulator::start_coverage`].
    pub fn coverage(&self) -> Option<Coverage> {
        self.watchers.as_ref()?.coverage.as_ref().map(|(counter, _)| counter.report())
    }

    /// Counts toggles and memory accesses from now on, from 0. This is slow.
    pub fn start_activity(&mut self) -> Result<()> {
        let (counter, sites) = ActivityCounter::new(&self.program.hierarchy);
        let probe = self.program.probe(&sites, &mut self.arena)?;
        self.watchers.get_or_insert_default().activity = Some((counter, probe));
        Ok(())
    }

    /// What switched since [`Simulator::start_activity`].
    pub fn activity(&self) -> Option<&Activity> {
        self.watchers.as_ref()?.activity.as_ref().map(|(counter, _)| &counter.activity)
    }
}
