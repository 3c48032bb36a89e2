//! The host's end of a valid/ready channel, in each direction.
//!
//! A beat is the 64-bit words of its data, then one word for the port that goes with the data.

use std::collections::VecDeque;

use super::pace::Pace;
use crate::Fault;
use crate::engine::{Engine, Pin};

/// A channel's ports.
#[derive(Clone, Copy)]
pub(super) struct Wires {
    pub valid: Pin,
    pub ready: Pin,
    pub data: Pin,
    /// TLAST, WSTRB or RRESP.
    pub side: Option<Pin>,
}

impl Wires {
    fn empty_beat(self, engine: &dyn Engine) -> Vec<u64> {
        vec![0; engine.bits(self.data).div_ceil(64) + 1]
    }
}

/// Offers queued beats to the core.
pub(super) struct Sender {
    wires: Wires,
    pace: Option<Pace>,
    queue: VecDeque<u64>,
    beat: Vec<u64>,
    valid: bool,
    /// The core has not taken the beat on the wires.
    offering: bool,
    /// Beats queued and not yet taken.
    pub waiting: usize,
    /// Beats taken since reset.
    pub taken: u64,
}

impl Sender {
    pub fn new(engine: &dyn Engine, wires: Wires, pace: Option<Pace>) -> Sender {
        let (queue, beat) = (VecDeque::new(), wires.empty_beat(engine));
        Sender { wires, pace, queue, beat, valid: false, offering: false, waiting: 0, taken: 0 }
    }

    pub fn reset(&mut self, engine: &mut dyn Engine) {
        self.queue.clear();
        (self.valid, self.offering, self.waiting, self.taken) = (false, false, 0, 0);
        engine.set(self.wires.valid, 0);
        self.drive_beat(engine);
    }

    /// Queues a beat. Missing words of data are 0.
    pub fn push(&mut self, data: impl IntoIterator<Item = u64>, side: u64) {
        self.queue.extend(data.into_iter().chain(std::iter::repeat(0)).take(self.beat.len() - 1));
        self.queue.push_back(side);
        self.waiting += 1;
    }

    /// Whether the host holds a beat back.
    pub fn is_pausing(&self) -> bool {
        self.waiting > 0 && !self.valid
    }

    /// Drives this cycle's inputs. True if a beat crosses at the coming edge.
    #[inline]
    pub fn step(&mut self, engine: &mut dyn Engine) -> bool {
        if !self.offering && (self.waiting > 0 || self.valid || self.pace.is_some()) {
            self.offer(engine);
        }
        let crosses = self.offering && engine.get(self.wires.ready) == 1;
        if crosses {
            self.offering = false;
            self.waiting -= 1;
            self.taken += 1;
            self.pace.as_mut().map(Pace::beat);
        }
        crosses
    }

    fn offer(&mut self, engine: &mut dyn Engine) {
        self.offering = self.waiting > 0;
        if let Some(pace) = self.pace.as_mut().filter(|pace| self.offering && pace.is_pausing()) {
            pace.wait();
            self.offering = false;
        }
        if self.offering {
            self.beat.fill_with(|| self.queue.pop_front().unwrap_or_default());
            self.drive_beat(engine);
        } else if self.pace.as_mut().is_some_and(|pace| pace.junk(self.valid, &mut self.beat)) {
            self.drive_beat(engine);
        }
        if self.valid != self.offering {
            self.valid = self.offering;
            engine.set(self.wires.valid, self.valid.into());
        }
    }

    fn drive_beat(&self, engine: &mut dyn Engine) {
        let (data, side) = self.beat.split_at(self.beat.len() - 1);
        engine.set_words(self.wires.data, data);
        if let Some(pin) = self.wires.side {
            engine.set(pin, side[0]);
        }
    }
}

/// Takes the core's beats, and holds it to the handshake rules.
pub(super) struct Receiver {
    wires: Wires,
    pace: Option<Pace>,
    /// The beat on the wires.
    pub beat: Vec<u64>,
    /// The beat that the host refused in the last cycle, if `stalled`.
    held: Vec<u64>,
    ready: bool,
    /// Cycles for which the host will still refuse an offered beat, whatever its pace.
    pub blocked: u64,
    /// The core offered a beat, and the host did not take it.
    pub stalled: bool,
    /// Beats taken since reset.
    pub taken: u64,
}

impl Receiver {
    pub fn new(engine: &dyn Engine, wires: Wires, pace: Option<Pace>) -> Receiver {
        let (beat, held) = (wires.empty_beat(engine), wires.empty_beat(engine));
        Receiver { wires, pace, beat, held, ready: false, blocked: 0, stalled: false, taken: 0 }
    }

    pub fn reset(&mut self, engine: &mut dyn Engine) {
        (self.blocked, self.stalled, self.taken) = (0, false, 0);
        engine.set(self.wires.ready, self.ready.into());
    }

    /// Drives this cycle's ready. True if [`Receiver::beat`] crosses at the coming edge. The core
    /// may offer `due` beats in all.
    #[inline]
    pub fn step(&mut self, engine: &mut dyn Engine, due: u64) -> Result<bool, Fault> {
        let ready = self.blocked == 0 && !self.pace.as_ref().is_some_and(Pace::is_pausing);
        if ready != self.ready {
            self.ready = ready;
            engine.set(self.wires.ready, ready.into());
        }
        match (engine.get(self.wires.valid) == 1, self.stalled) {
            (true, _) => self.take(engine, due),
            (false, true) => Err(broken(self.wires.valid, "fell before its beat was taken")),
            (false, false) => Ok(false),
        }
    }

    /// A pause only runs while the core offers a beat, so a core that waits for ready hangs.
    fn take(&mut self, engine: &dyn Engine, due: u64) -> Result<bool, Fault> {
        if self.taken >= due {
            return Err(broken(self.wires.valid, "is high, but nothing was asked for"));
        }
        std::mem::swap(&mut self.beat, &mut self.held);
        let words = self.beat.len() - 1;
        engine.get_words(self.wires.data, &mut self.beat[..words]);
        self.beat[words] = self.wires.side.map_or(0, |pin| engine.get(pin));
        if self.stalled && self.beat != self.held {
            let side = self.wires.side.filter(|_| self.beat[words] != self.held[words]);
            return Err(broken(side.unwrap_or(self.wires.data), "changed before it was taken"));
        }
        self.stalled = !self.ready;
        self.taken += u64::from(self.ready);
        if self.blocked > 0 {
            self.blocked -= 1;
        } else if let Some(pace) = &mut self.pace {
            if self.ready { pace.beat() } else { pace.wait() }
        }
        Ok(self.ready)
    }
}

pub(super) fn broken(pin: Pin, rule: &str) -> Fault {
    Fault::Protocol(format!("{} {rule}", pin.name()))
}
