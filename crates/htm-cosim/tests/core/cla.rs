//! The streaming core: regressions, the runner, and that its checks can fail.

use std::path::Path;

use anyhow::Result;
use htm_blocks::cla::Sizes;
use htm_blocks::cla::registers::Phase;
use htm_config::Config;
use htm_cosim::cla::{Input, Runner, Value, check, cosim};
use htm_cosim::regress::{Family, Regression, random_cla_config};
use htm_cosim::{BuildOptions, Core, Fault, Mismatch};
use htm_model::ClaModel;

use crate::pausing;
use crate::regression::assert_passed;

/// A core with every encoder and option.
fn odd() -> Result<Core> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testbenches/odd_region.json");
    Core::build(&Config::load(file, &[])?, &BuildOptions::default())
}

fn steps(count: u16) -> Vec<Input> {
    let step = |element: u16| {
        let mut input = Input::words(&[element * 20_000, element * 9_000, element]);
        input.values.push(Value::Bits((0..18).map(|bit| bit % 3 == element).collect()));
        Input { label: Some(element), ..input }
    };
    (0..count).map(|number| step(number % 3)).collect()
}

#[test]
fn random_cores_equal_the_model_and_reach_every_state_and_cover() -> Result<()> {
    let regression = Regression { family: Family::Cla, verilator: false, ..Regression::new(1) };
    let summary = regression.run(0..40, |_| {})?;
    assert_passed(&summary, 40);
    assert!(!summary.coverage.states.is_empty() && !summary.coverage.covers.is_empty());
    assert_eq!(summary.coverage.missed().collect::<Vec<_>>(), [""; 0]);
    assert_eq!(summary.outcomes[17].replay, "htmgen regress --family cla --seed 1 --case 17");
    Ok(())
}

#[test]
fn the_core_has_the_models_tables_in_the_models_order() {
    for seed in 0..200 {
        let config = random_cla_config(seed);
        let config = config.cla().unwrap();
        let own = Sizes::new(config).state_tables().into_iter().map(|it| (it.name, it.row.lanes));
        let model = ClaModel::new(config).unwrap().tables();
        let model: Vec<_> = model.into_iter().map(|it| (it.name, it.fields)).collect();
        assert_eq!(own.collect::<Vec<_>>(), model, "seed {seed}");
    }
}

#[test]
fn the_runner_gives_the_same_on_the_model_and_the_rtl_and_resumes_in_either() -> Result<()> {
    let (core, steps) = (odd()?, steps(30));
    let mut model = Runner::new(core.config().cla()?, None)?;
    let mut rtl = Runner::of_core(&core, &pausing())?;
    assert_eq!((model.cycles(), rtl.cycles()), (None, Some(0)));
    assert_eq!(rtl.steps(&steps)?, model.steps(&steps)?);
    let (cycles, state) = (rtl.cycles(), rtl.state()?);
    assert_eq!(state, model.state()?);
    assert!(cycles > Some(30) && rtl.cycles() == cycles);

    let mut resumed = Runner::checked(&core, &pausing())?;
    resumed.load(&state)?;
    for runner in [&mut model, &mut rtl, &mut resumed] {
        assert!(runner.steps(&[steps[0].clone(), Input::words(&[1])]).is_err());
        assert!(runner.load(&state[1..]).is_err());
    }
    for input in &steps[..4] {
        let expected = model.step(input)?;
        assert_eq!((rtl.step(input)?, resumed.step(input)?), (expected, expected));
    }
    Ok(())
}

#[test]
fn a_checked_runner_notices_a_core_that_has_forgotten() -> Result<()> {
    let (mut runner, steps) = (Runner::checked(&odd()?, &pausing())?, steps(12));
    runner.steps(&steps)?;
    let bus = runner.bus().unwrap();
    bus.reset()?;
    bus.write(htm_blocks::cla::registers::PHASE, Phase::Run as u32)?;
    let found: Mismatch = runner.steps(&steps).unwrap_err().downcast()?;
    assert!(matches!(found.fault, Fault::Result { .. }) && found.place.sample == Some(12));
    Ok(())
}

#[test]
fn cosim_compares_every_step_and_a_wrong_number_in_any_table_is_found() -> Result<()> {
    let core = odd()?;
    let report = cosim(&core, &pausing(), &steps(25), |_| {})?;
    assert_eq!((report.mismatch, report.results), (None, 25 + 8));

    let config = core.config().cla()?;
    let mut model = ClaModel::new(config)?;
    steps(25).iter().try_for_each(|input| model.step(input).map(drop))?;
    for at in 0..model.tables().len() {
        let mut tables = model.tables();
        *tables[at].values.last_mut().unwrap() ^= 1;
        let report = check(&core, &pausing(), |board| {
            board.load(&tables, model.clone())?;
            board.check_state().map(drop)
        })?;
        let fault = report.mismatch.map(|mismatch| mismatch.fault);
        let is_named =
            matches!(&fault, Some(Fault::State { table, .. }) if *table == tables[at].name);
        assert!(is_named, "{}: {fault:?}", tables[at].name);
    }
    Ok(())
}

#[test]
fn a_table_that_is_longer_in_the_model_does_not_pass() -> Result<()> {
    let core = Core::build(&Config::preset("cla-small")?, &BuildOptions::default())?;
    let longer_ring = Config::load("cla-small", &["fields.0.delays=[40]".into()])?;
    let run = check(&core, &pausing(), |board| {
        board.model = ClaModel::new(longer_ring.cla()?)?;
        board.check_state().map(drop)
    });
    assert!(run.is_err_and(|error| error.to_string().contains("like the core's")));
    Ok(())
}
