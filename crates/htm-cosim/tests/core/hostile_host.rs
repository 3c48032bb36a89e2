//! The core survives its host. The values here are spelled out, not taken from the scoreboard.

use anyhow::Result;
use htm_blocks::bus::register_map::Field;
use htm_blocks::zeta::registers::{self, *};
use htm_cosim::axi::ALL_STROBES;
use htm_cosim::zeta::{Driver, Flaw, Scoreboard, check};

use crate::*;

/// After `abuse`, a trained core must still have its state, and classify with it.
fn survives(mut abuse: impl FnMut(&mut Scoreboard) -> Result<()>) {
    let model = trained_model(SIMULATED.config());
    let report = check(&SIMULATED, &pausing(), |board| {
        board.load(&model.tables(), model.clone())?;
        abuse(board)?;
        board.check_registers()?;
        assert_eq!(board.check_state()?, model.tables());
        board.request(Phase::Infer, 0)?;
        board.send(images()[0], 0, None)?;
        board.settle()
    });
    assert_eq!(report.unwrap().mismatch, None);
}

fn flawed_packet_raises(event: Field, phases: &[Phase], flaws: &[Option<Flaw>]) {
    for (&phase, flaw) in phases.iter().flat_map(|phase| flaws.iter().map(move |f| (phase, f))) {
        survives(|board| {
            board.request(phase, 0)?;
            board.write(EVENTS, u32::MAX)?;
            board.write(IRQ_ENABLE, event.mask())?;
            board.send(images()[1], 1, flaw.as_ref())?;
            board.settle()?;
            board.check_register(EVENTS, event.mask())?;
            board.check_register(GOOD_PACKETS, 0)?;
            board.check_register(BAD_PACKETS, 1)?;
            assert!(board.driver.bus.irq());
            board.write(EVENTS, event.mask())?;
            board.check_register(EVENTS, 0)?;
            assert!(!board.driver.bus.irq());
            Ok(())
        });
    }
}

const LEARNING: [Phase; 3] = [Phase::LearnColumns, Phase::LearnTam, Phase::LearnTop];

#[test]
fn a_short_packet() {
    flawed_packet_raises(SHORT_PACKET, &LEARNING, &[1, 16].map(|n| Some(Flaw::Short(n))));
    flawed_packet_raises(SHORT_PACKET, &[Phase::Infer], &[1, 15].map(|n| Some(Flaw::Short(n))));
}

#[test]
fn a_long_packet() {
    let flaws = [1, 17, 300].map(|extra| Some(Flaw::Long(extra)));
    flawed_packet_raises(LONG_PACKET, &LEARNING, &flaws);
    flawed_packet_raises(LONG_PACKET, &[Phase::Infer], &flaws);
}

#[test]
fn a_label_out_of_range() {
    let labels = [vec![3], vec![4], vec![255], vec![1, 0, 0, 128]];
    flawed_packet_raises(BAD_LABEL, &LEARNING, &labels.map(|bytes| Some(Flaw::Label(bytes))));
}

#[test]
fn a_packet_while_idle() {
    let flaws = [None, Some(Flaw::Short(15)), Some(Flaw::Long(1))];
    flawed_packet_raises(UNEXPECTED_PACKET, &[Phase::Idle], &flaws);
}

#[test]
fn inference_before_training() {
    let mut driver = Driver::new(&SIMULATED, &pausing()).unwrap();
    let answer = driver.classify(&images()[..1], |_| {}).unwrap().answers.remove(0);
    assert!(answer.untrained && answer.no_belief && !answer.malformed);
    assert_eq!((answer.class, answer.beliefs), (0, vec![0; 3]));
    assert_eq!(UNTRAINED.get(driver.bus.read(EVENTS).unwrap()), 1);
}

#[test]
fn every_bad_address_partial_strobe_and_read_only_register() {
    survives(|board| {
        for address in (0..256).filter(|&a| registers::ALL.iter().all(|known| known.offset != a)) {
            board.check_read_refused(address)?;
            board.check_write_refused(address, Phase::Clear as u32, ALL_STROBES)?;
        }
        for register in registers::ALL {
            (0..ALL_STROBES)
                .try_for_each(|strobes| board.check_write_refused(register.offset, 2, strobes))?;
        }
        [ID, STATUS, COLUMNS, TOP_COLUMNS]
            .iter()
            .try_for_each(|fixed| board.check_write_refused(fixed.offset, 0, ALL_STROBES))
    });
}

#[test]
fn an_unknown_phase_or_epoch() {
    survives(|board| {
        let words = [7, 0x0a, 0xff, 0x0102, 0x0206, 0x1_0002];
        words
            .iter()
            .try_for_each(|&word| board.check_write_refused(PHASE.offset, word, ALL_STROBES))
    });
}

#[test]
fn state_access_out_of_range_or_out_of_turn() {
    survives(|board| {
        board.driver.bus.write(STATE_TABLE, 0)?;
        board.check_write_refused(STATE_DATA.offset, 9, ALL_STROBES)?;
        board.check_write_refused(STATE_TABLE.offset, 99, ALL_STROBES)?;
        board.driver.bus.write(STATE_ROW, 1)?;
        board.check_read_refused(STATE_DATA.offset)?;
        board.driver.bus.write(STATE_ROW, 0)?;
        board.request(Phase::Infer, 0)?;
        board.check_read_refused(STATE_DATA.offset)?;
        board.check_write_refused(STATE_DATA.offset, 0, ALL_STROBES)
    });
}

#[test]
fn a_packet_that_never_ends_leaves_the_registers_working() {
    survives(|board| {
        board.request(Phase::Infer, 0)?;
        let packet = board.prepare(images()[2], 0, None)?;
        board.driver.bus.queue(&packet[..20], false);
        board.request(Phase::Idle, 0)?;
        (0..5000).try_for_each(|_| board.driver.bus.step())?;
        [IN_PACKET, PENDING, BUSY]
            .iter()
            .try_for_each(|&flag| board.check_field(STATUS, flag, 1))?;
        board.check_write_refused(PHASE.offset, Phase::Clear as u32, ALL_STROBES)?;
        board.driver.bus.queue(&packet[20..], true);
        Ok(())
    });
}
