//! Trains the design and classifies with it, in rust_hdl's simulator.

use anyhow::{Result, anyhow, ensure};
use htm_data::Dataset;
use htm_rust_hdl::Config;
use htm_rust_hdl::registers::{PHASE_CODE, PHASE_EPOCH, Phase};
use rust_hdl::prelude::*;

use super::design::Reader;

const MOST_CYCLES: usize = 1_000_000;
const MOST_DELTAS: usize = 100;

/// What the design gave for one image.
pub struct Reading {
    pub digit: usize,
    pub packet: Vec<u8>,
}

pub fn run<const IN: usize, const OUT: usize>(
    config: &Config,
    train: &Dataset,
    test: &Dataset,
) -> Result<Vec<Reading>> {
    let mut bench = Bench { design: Reader::<IN, OUT>::new(config)?, cycles: 0 };
    bench.reset()?;

    let zeta = config.zeta()?;
    let first = zeta.levels[0].training_images;
    let level =
        [(Phase::LearnColumns, 0, first), (Phase::LearnTam, 0, first), (Phase::Group, 0, 0)];
    let top = (0..zeta.top.epochs).map(|epoch| (Phase::LearnTop, epoch, train.len()));
    for (phase, epoch, count) in level.into_iter().chain(top) {
        bench.enter(phase, epoch)?;
        for (image, &label) in train.images().zip(train.labels()?).take(count) {
            bench.send(&[label as u8], false)?;
            bench.send(image, true)?;
        }
    }
    bench.enter(Phase::Infer, 0)?;
    test.images().map(|image| bench.classify(image)).collect()
}

struct Bench<const IN: usize, const OUT: usize> {
    design: Reader<IN, OUT>,
    cycles: usize,
}

impl<const IN: usize, const OUT: usize> Bench<IN, OUT> {
    fn reset(&mut self) -> Result<()> {
        self.design.connect_all();
        check_all(&self.design).map_err(|error| anyhow!("{error:?}"))?;
        self.design.reset.next = true;
        self.cycle()?;
        self.design.reset.next = false;
        Ok(())
    }

    fn cycle(&mut self) -> Result<()> {
        self.cycles += 1;
        ensure!(self.cycles < MOST_CYCLES, "the design hangs");
        for clk in [false, true] {
            self.design.clock.next = Clock { clk };
            ensure!(simulate(&mut self.design, MOST_DELTAS), "the design does not settle");
        }
        Ok(())
    }

    /// Runs up to and including the first clock edge that finds `flag` high, and gives what
    /// `sample` sees at that edge.
    fn when<T>(
        &mut self,
        flag: fn(&Reader<IN, OUT>) -> bool,
        sample: fn(&Reader<IN, OUT>) -> T,
    ) -> Result<T> {
        while !flag(&self.design) {
            self.cycle()?;
        }
        let seen = sample(&self.design);
        self.cycle().map(|()| seen)
    }

    /// Asks until the core agrees, which it does once the request before has started.
    fn enter(&mut self, phase: Phase, epoch: usize) -> Result<()> {
        let word = PHASE_CODE.put(phase as u32) | PHASE_EPOCH.put(epoch as u32);
        self.design.phase.next = word.to_bits();
        loop {
            self.design.phase_valid.next = true;
            self.when(|design| design.phase_ready.val(), |_| ())?;
            self.design.phase_valid.next = false;
            if !self.when(|design| design.phase_answered.val(), |d| d.phase_refused.val())? {
                return Ok(());
            }
        }
    }

    fn send(&mut self, bytes: &[u8], ends_packet: bool) -> Result<()> {
        let beats = bytes.len().div_ceil(IN / 8);
        for (number, beat) in bytes.chunks(IN / 8).enumerate() {
            self.design.pixels.next = Bits::default();
            for (lane, byte) in beat.iter().enumerate() {
                self.design.pixels.next.set_bits::<8>(8 * lane, byte.to_bits());
            }
            self.design.pixels_last.next = ends_packet && number + 1 == beats;
            self.design.pixels_valid.next = true;
            self.when(|design| design.pixels_ready.val(), |_| ())?;
        }
        self.design.pixels_valid.next = false;
        Ok(())
    }

    fn classify(&mut self, image: &[u8]) -> Result<Reading> {
        self.send(image, true)?;
        let mut packet = Vec::new();
        loop {
            let (beat, last) = self.when(
                |design| design.result_valid.val(),
                |design| (design.result.val(), design.result_last.val()),
            )?;
            packet.extend((0..OUT / 8).map(|lane| beat.get_bits::<8>(8 * lane).to_u8()));
            if last {
                return Ok(Reading { digit: self.design.digit.val().index(), packet });
            }
        }
    }
}
