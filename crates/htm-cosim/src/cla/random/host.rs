//! Which phases and packets the random host gives a cla core.

use std::ops::RangeInclusive;

use anyhow::Result;
use htm_blocks::bus::state_table::StateTable;
use htm_blocks::cla::registers::{BUSY, DONE, EVENTS, STATE_ROW, STATE_TABLE, STATUS};
use htm_config::ClaConfig;
use htm_model::ClaModel;
use rand::Rng;

use super::state;
use super::stream::Stream;
use crate::cla::RUN;
use crate::host::{CLEAR, IDLE};
use crate::random::{Conduct, Draw, Host};

impl Conduct for ClaConfig {
    type Source = Stream;

    fn source(&self, random: &mut impl Rng) -> Stream {
        Stream::new(random, self)
    }

    fn any_state(&self, random: &mut impl Rng) -> Result<ClaModel> {
        state::state(random, self)
    }

    fn any_row(&self, random: &mut impl Rng, layout: &StateTable) -> Option<Vec<i32>> {
        Some(random.numbers(state::free_range(self, &layout.name)?, layout.row.lanes))
    }

    fn any_phase(host: &mut Host<Self>) -> u32 {
        host.random.pick(&[IDLE, RUN, RUN, RUN, CLEAR])
    }

    fn bad_phase(host: &mut Host<Self>) -> u32 {
        match host.random.random() {
            true => host.random.edgy(CLEAR + 1..=255),
            false => host.random.edgy(IDLE..=CLEAR) | 1 << host.random.random_range(2..32),
        }
    }

    fn packets(host: &Host<Self>) -> RangeInclusive<usize> {
        if host.board.expected.phase == RUN { 2..=24 } else { 0..=1 }
    }

    fn packet(host: &mut Host<Self>, flawed: bool) -> Result<Vec<u8>> {
        let input = host.source.draw(&mut host.random, &host.config);
        let flaw = flawed.then(|| host.wrong_length(host.board.packet_beats()));
        host.board.prepare(&input, flaw.as_ref(), host.random.random())
    }

    /// At times long enough for the anomaly level, which starts after 64 steps.
    fn train(host: &mut Host<Self>) -> Result<()> {
        host.board.request_word(RUN)?;
        // No access follows this one for long, so a write that went on acting would lose events.
        host.board.write(EVENTS, u32::MAX)?;
        for step in 0..host.random.pick(&[10, 30, 90]) {
            let packet = Self::packet(host, step == 0)?;
            host.board.driver.bus.queue(&packet, true);
        }
        if host.random.random() { host.board.check_registers() } else { Ok(()) }
    }

    /// Reset starts a clear, which ends without an event. One that is asked for ends with one.
    fn check_fresh(host: &mut Host<Self>) -> Result<()> {
        let board = &mut *host.board;
        board.check_register(STATE_TABLE, 0)?;
        board.check_register(STATE_ROW, 0)?;
        board.check_registers()?;
        if host.random.random() {
            return Ok(());
        }
        board.request_word(CLEAR)?;
        let watchdog = board.driver.bus.watchdog();
        while DONE.get(board.driver.bus.read(EVENTS)?) == 0 {
            board.driver.bus.watch(watchdog, "EVENTS.done to rise")?;
        }
        board.check_field(STATUS, BUSY, 0)?;
        board.write(EVENTS, DONE.mask())
    }

    fn check_timing(host: &mut Host<Self>) -> Result<()> {
        host.board.request_word(RUN)?;
        (0..host.random.random_range(0..6)).try_for_each(|_| {
            let input = host.source.draw(&mut host.random, &host.config);
            host.board.time(&input)
        })
    }
}
