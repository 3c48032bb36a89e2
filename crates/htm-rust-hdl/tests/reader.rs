//! The example design equals the model in rust_hdl's simulator, and its Verilog compiles.

#[path = "../examples/reader/bench.rs"]
mod bench;
#[path = "../examples/reader/design.rs"]
mod design;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use htm_data::Sdigit;
use htm_model::ZetaModel;
use htm_rust_hdl::{Config, HtmCore, Variant};
use rust_hdl::prelude::*;

use design::Reader;

fn tiny(changes: &[&str]) -> Result<Config> {
    Config::load("tiny", &changes.iter().map(|&change| change.to_owned()).collect::<Vec<_>>())
}

fn equals_the_model<const IN: usize, const OUT: usize>() -> Result<()> {
    let config = tiny(&[
        &format!("bus.pixels_per_beat={}", IN / 8),
        &format!("bus.result_bytes_per_beat={}", OUT / 8),
        "classes=3",
        "image.width=9",
        "image.height=9",
        "levels.0.training_images=3",
        "levels.0.columns.capacity=12",
        "top.capacity=8",
        "top.epochs=2",
        "top.translate=false",
    ])?;
    let digits = Sdigit::new(9, 9, 3);
    let (train, test) = (digits.train(12, 1)?, digits.test(6, 1)?);
    let zeta = config.zeta()?;
    let mut model = ZetaModel::new(zeta)?;
    model.train(&train.images().collect::<Vec<_>>(), train.labels()?, |_| {})?;

    let readings = bench::run::<IN, OUT>(&config, &train, &test)?;
    assert_eq!(readings.len(), test.len());
    assert!(readings.iter().any(|reading| reading.digit != readings[0].digit));
    for (reading, image) in readings.iter().zip(test.images()) {
        let expected = model.classify(image)?;
        let beliefs: Vec<_> = expected.beliefs.into_iter().flat_map(u16::to_le_bytes).collect();
        assert_eq!(reading.digit, expected.class);
        assert_eq!(reading.packet[2..][..beliefs.len()], beliefs);
    }
    Ok(())
}

#[test]
fn the_design_learns_and_classifies_as_the_model_does() -> Result<()> {
    equals_the_model::<32, 32>()
}

#[test]
fn so_it_does_with_streams_wider_than_a_word() -> Result<()> {
    equals_the_model::<72, 144>()
}

#[test]
fn a_wrong_width_names_the_right_one() -> Result<()> {
    let error = HtmCore::<32, 32>::new(&tiny(&["bus.pixels_per_beat=8"])?, Variant::Learning).err();
    assert!(error.context("no error")?.to_string().contains("needs HtmCore<64, 32>"));
    Ok(())
}

#[test]
fn the_design_runs_under_the_threaded_simulation() -> Result<()> {
    let mut simulation = Simulation::new();
    simulation.add_clock(5, |x: &mut Box<Reader<32, 32>>| x.clock.next = !x.clock.val());
    simulation.add_testbench(|mut sim: Sim<Reader<32, 32>>| {
        let mut x = sim.init()?;
        x.reset.next = true;
        wait_clock_cycles!(sim, clock, x, 2);
        (x.reset.next, x.phase_valid.next, x.phase.next) = (false, true, 99.into());
        x = sim.watch(|x| x.phase_answered.val(), x)?;
        sim_assert!(sim, x.phase_refused.val(), x);
        sim.done(x)
    });
    assert_eq!(simulation.run(Box::new(Reader::new(&tiny(&[])?)?), 1000), Ok(()));
    Ok(())
}

/// Two copies of one core, and another core.
#[derive(LogicBlock)]
struct Three {
    first: Reader<32, 32>,
    copy: Reader<32, 32>,
    other: Reader<8, 32>,
}

impl Logic for Three {
    fn update(&mut self) {}
}

fn compiles(verilog: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("top.v"), verilog)?;
    for line in [
        &["iverilog", "-g2005", "-s", "top", "-t", "null", "top.v"][..],
        &["yosys", "-q", "-p", "read_verilog -defer top.v; hierarchy -check -top top"],
    ] {
        let output = Command::new(line[0]).args(&line[1..]).current_dir(&folder).output();
        let output = output.with_context(|| format!("cannot run {}", line[0]))?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}

#[test]
fn the_verilog_of_the_whole_compiles() -> Result<()> {
    let (config, other) = (tiny(&[])?, tiny(&["name=other", "bus.pixels_per_beat=1"])?);
    let mut design = Reader::<32, 32>::new(&config)?;
    design.connect_all();
    let verilog = generate_verilog(&design);
    assert!(verilog.contains("tiny_core htm("));
    compiles(&verilog)?;

    let three = Three { first: design, copy: Reader::new(&config)?, other: Reader::new(&other)? };
    compiles(&generate_verilog_unchecked(&three))
}
