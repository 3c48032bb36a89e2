//! The host's side of a core's AXI4-Lite port and its two streams. It knows no core family.
//!
//! All seven channels run at once: whichever call waits for the clock moves them all.

mod channel;
mod lite;
mod pace;
mod registers;
mod streams;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;
use netlist_sim::Coverage;

use crate::engine::{Engine, Pin};
use crate::{Fault, Mismatch, Place, RunOptions};
use channel::{Receiver, Sender, Wires, broken};
use pace::Pace;

/// WSTRB of a whole word.
pub const ALL_STROBES: u8 = 0xf;

const OKAY: u64 = 0;
const SLVERR: u64 = 2;

/// The host of one running core.
pub struct Bus {
    /// What a mismatch will be said to have happened in.
    pub place: Place,
    engine: Box<dyn Engine>,
    waveform: Option<(u64, PathBuf)>,
    cycle: u64,

    input: Sender,
    output: Receiver,
    input_bytes: usize,
    output_bytes: usize,
    first_beat: Option<u64>,
    /// The bytes that have come out and were not yet collected, and where whole packets end.
    received: VecDeque<u8>,
    packet_lengths: VecDeque<usize>,
    open_length: usize,

    write_address: Sender,
    write_data: Sender,
    write_response: Receiver,
    read_address: Sender,
    read_data: Receiver,
    writes: VecDeque<bool>,
    reads: VecDeque<Option<u32>>,

    patience: u64,
    /// Cycles in which the host held neither stream up, and their count at the last input beat.
    unhindered: u64,
    unhindered_at_beat: u64,
}

/// The start of a wait, for [`Bus::watch`].
#[derive(Clone, Copy, Debug)]
pub struct Watchdog(u64);

impl Bus {
    /// Powers the core up and resets it. A wait is a hang once the core has taken no input beat
    /// for `patience` cycles.
    pub fn new(engine: Box<dyn Engine>, patience: u64, options: &RunOptions) -> Result<Bus> {
        use Pin::*;
        let pace = |valid: Pin| {
            let long_pause_bits = if matches!(valid, InValid | OutValid) { 11 } else { 4 };
            options.pauses.then(|| Pace::new(options.seed, valid as u64, long_pause_bits))
        };
        let sender = |valid, ready, data, side| {
            Sender::new(&*engine, Wires { valid, ready, data, side }, pace(valid))
        };
        let receiver = |valid, ready, data, side| {
            Receiver::new(&*engine, Wires { valid, ready, data, side }, pace(valid))
        };
        let mut bus = Bus {
            place: Place::default(),
            waveform: options.waveform.clone().map(|path| (options.waveform_from, path)),
            cycle: 0,
            input: sender(InValid, InReady, InData, Some(InLast)),
            output: receiver(OutValid, OutReady, OutData, Some(OutLast)),
            input_bytes: engine.bits(InData) / 8,
            output_bytes: engine.bits(OutData) / 8,
            first_beat: None,
            received: VecDeque::new(),
            packet_lengths: VecDeque::new(),
            open_length: 0,
            write_address: sender(AwValid, AwReady, AwAddr, None),
            write_data: sender(WValid, WReady, WData, Some(WStrb)),
            write_response: receiver(BValid, BReady, BResp, None),
            read_address: sender(ArValid, ArReady, ArAddr, None),
            read_data: receiver(RValid, RReady, RData, Some(RResp)),
            writes: VecDeque::new(),
            reads: VecDeque::new(),
            patience,
            unhindered: 0,
            unhindered_at_beat: 0,
            engine,
        };
        bus.power_up(options.seed)?;
        Ok(bus)
    }

    /// Makes the core a fresh one, with new noise in it, and resets it.
    pub fn power_up(&mut self, seed: u64) -> Result<()> {
        self.engine.power_up(seed)?;
        self.reset()
    }

    /// Holds reset for one cycle, and drops whatever was under way on the buses.
    pub fn reset(&mut self) -> Result<()> {
        self.place = Place { phase: "reset".to_owned(), ..Place::default() };
        let engine = &mut *self.engine;
        [&mut self.input, &mut self.write_address, &mut self.write_data, &mut self.read_address]
            .into_iter()
            .for_each(|sender| sender.reset(engine));
        [&mut self.output, &mut self.write_response, &mut self.read_data]
            .into_iter()
            .for_each(|receiver| receiver.reset(engine));
        self.received.clear();
        self.packet_lengths.clear();
        self.open_length = 0;
        self.writes.clear();
        self.reads.clear();

        self.engine.set(Pin::ResetN, 0);
        self.tick()?;
        self.engine.set(Pin::ResetN, 1);
        Ok(())
    }

    /// Clock edges so far.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The netlist simulator, if that alone runs the core, to count its activity.
    pub fn simulator(&mut self) -> Option<&mut netlist_sim::Simulator> {
        self.engine.simulator()
    }

    /// The interrupt line.
    pub fn irq(&self) -> bool {
        self.engine.get(Pin::Irq) == 1
    }

    /// The error for a fault that shows in this cycle.
    #[cold]
    pub fn mismatch(&self, fault: Fault) -> anyhow::Error {
        let place = self.place.clone();
        Mismatch { cycle: self.cycle, place, fault, waveforms: Vec::new() }.into()
    }

    /// Completes the waveform, and gives the coverage if it was counted.
    pub fn finish(self) -> Result<Option<Coverage>> {
        self.engine.finish()
    }

    /// Runs one cycle.
    pub fn step(&mut self) -> Result<()> {
        self.drive_streams()
            .and_then(|()| self.drive_registers())
            .map_err(|fault| self.mismatch(fault))?;
        self.tick()
    }

    fn drive_streams(&mut self) -> Result<(), Fault> {
        let engine = &mut *self.engine;
        let due = if self.input.taken == 0 { 0 } else { u64::MAX };
        if self.output.step(engine, due)? {
            let bytes = self.output.beat.iter().flat_map(|word| word.to_le_bytes());
            self.received.extend(bytes.take(self.output_bytes));
            self.open_length += self.output_bytes;
            if self.output.beat.last() == Some(&1) {
                self.packet_lengths.push_back(std::mem::take(&mut self.open_length));
            }
        }
        if self.input.step(engine) {
            self.first_beat.get_or_insert(self.cycle);
            self.unhindered_at_beat = self.unhindered;
        }
        self.unhindered += u64::from(!self.output.stalled && !self.input.is_pausing());
        Ok(())
    }

    /// Responses go first: one may only answer a request that crossed at an earlier edge.
    fn drive_registers(&mut self) -> Result<(), Fault> {
        let engine = &mut *self.engine;
        let accepted = |pin, response| match response {
            OKAY | SLVERR => Ok(response == OKAY),
            _ => Err(broken(pin, "is neither OKAY nor SLVERR")),
        };
        if self.write_response.step(engine, self.write_address.taken.min(self.write_data.taken))? {
            self.writes.push_back(accepted(Pin::BResp, self.write_response.beat[0])?);
        }
        if self.read_data.step(engine, self.read_address.taken)? {
            let beat = &self.read_data.beat;
            self.reads.push_back(accepted(Pin::RResp, beat[1])?.then_some(beat[0] as u32));
        }
        self.write_address.step(engine);
        self.write_data.step(engine);
        self.read_address.step(engine);
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        if let Some((_, path)) = self.waveform.take_if(|(from, _)| *from <= self.cycle) {
            self.engine.start_waveform(&path)?;
        }
        self.engine.tick().map_err(|fault| self.mismatch(fault))?;
        self.cycle += 1;
        Ok(())
    }

    /// Starts timing a wait.
    pub fn watchdog(&self) -> Watchdog {
        Watchdog(self.unhindered)
    }

    /// The cycles of that wait in which the host held neither stream up.
    pub fn waited(&self, watchdog: Watchdog) -> u64 {
        self.unhindered - watchdog.0
    }

    /// Fails if that wait has become a hang.
    pub fn watch(&self, watchdog: Watchdog, waiting_for: &'static str) -> Result<()> {
        let cycles = self.unhindered - watchdog.0.max(self.unhindered_at_beat);
        if cycles > self.patience {
            return Err(self.mismatch(Fault::Hang { waiting_for, cycles }));
        }
        Ok(())
    }

    /// Runs until `ready` gives a value.
    pub fn wait<T>(
        &mut self,
        waiting_for: &'static str,
        mut ready: impl FnMut(&mut Bus) -> Option<T>,
    ) -> Result<T> {
        let watchdog = self.watchdog();
        loop {
            if let Some(value) = ready(self) {
                return Ok(value);
            }
            self.watch(watchdog, waiting_for)?;
            self.step()?;
        }
    }
}
