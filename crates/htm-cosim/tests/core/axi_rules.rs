//! The driver notices a core that breaks the handshake rules, or hangs.

use std::path::Path;

use anyhow::Result;
use htm_cosim::axi::Bus;
use htm_cosim::engine::{Engine, Pin};
use htm_cosim::zeta::Driver;
use htm_cosim::{Coverage, Fault, Mismatch};

use crate::*;

/// What an output shows, given its true value and the cycle.
type Lie = fn(u64, u64) -> u64;

/// A core that lies about one output.
struct Tampered {
    core: Box<dyn Engine>,
    pin: Pin,
    lie: Lie,
    cycle: u64,
}

impl Engine for Tampered {
    fn bits(&self, pin: Pin) -> usize {
        self.core.bits(pin)
    }

    fn set(&mut self, pin: Pin, value: u64) {
        self.core.set(pin, value);
    }

    fn set_words(&mut self, pin: Pin, words: &[u64]) {
        self.core.set_words(pin, words);
    }

    fn get(&self, pin: Pin) -> u64 {
        let value = self.core.get(pin);
        if pin == self.pin { (self.lie)(value, self.cycle) } else { value }
    }

    fn get_words(&self, pin: Pin, words: &mut [u64]) {
        words[0] = self.get(pin);
    }

    fn tick(&mut self) -> Result<(), Fault> {
        self.cycle += 1;
        self.core.tick()
    }

    fn power_up(&mut self, seed: u64) -> Result<()> {
        self.core.power_up(seed)
    }

    fn start_waveform(&mut self, path: &Path) -> Result<()> {
        self.core.start_waveform(path)
    }

    fn finish(self: Box<Self>) -> Result<Option<Coverage>> {
        self.core.finish()
    }
}

fn mismatch(pin: Pin, lie: Lie) -> Mismatch {
    let mut driver = Driver::new(&SIMULATED, &pausing()).unwrap();
    let tampered = Tampered { core: SIMULATED.engine(false).unwrap(), pin, lie, cycle: 0 };
    driver.bus = Bus::new(Box::new(tampered), 5000, &pausing()).unwrap();
    driver.classify(&images(), |_| {}).unwrap_err().downcast().unwrap()
}

#[test]
fn each_broken_rule_is_named() {
    let lies: [(Pin, Lie, &str); _] = [
        (Pin::OutValid, |valid, cycle| valid & !cycle, "m_axis_tvalid fell"),
        (Pin::OutData, |data, cycle| data ^ (cycle & 1) << 16, "m_axis_tdata changed"),
        (Pin::OutValid, |_, _| 1, "m_axis_tvalid is high, but nothing was asked for"),
        (Pin::BValid, |_, _| 1, "s_axil_bvalid is high, but nothing was asked for"),
        (Pin::RValid, |_, _| 1, "s_axil_rvalid is high, but nothing was asked for"),
        (Pin::BResp, |_, _| 1, "s_axil_bresp is neither OKAY nor SLVERR"),
        (Pin::RResp, |_, _| 2, "a legal read of STATUS got SLVERR"),
        (Pin::OutLast, |_, _| 1, "a result packet has 4 bytes, not 8"),
        (Pin::OutData, |data, _| data | 1 << 15, "spare bits"),
    ];
    for (pin, lie, words) in lies {
        let found = mismatch(pin, lie);
        assert!(matches!(&found.fault, Fault::Protocol(rule) if rule.contains(words)), "{found}");
    }
}

#[test]
fn each_wait_has_a_watchdog() {
    let lies: [(Pin, Lie, &str, &str); _] = [
        (Pin::InReady, |_, _| 0, "infer", "s_axis_tready"),
        (Pin::OutLast, |_, _| 0, "infer", "an output packet"),
        (Pin::BValid, |_, _| 0, "reset", "a write response"),
        (Pin::RValid, |_, _| 0, "reset", "read data"),
        (Pin::RData, |status, _| status | 2, "reset", "STATUS.pending to fall"),
    ];
    for (pin, lie, phase, awaited) in lies {
        let found = mismatch(pin, lie);
        let hangs =
            matches!(found.fault, Fault::Hang { waiting_for, .. } if waiting_for == awaited);
        assert!(hangs && found.cycle > 5000, "{found}");
        assert_eq!(found.place.phase, phase);
    }
}
