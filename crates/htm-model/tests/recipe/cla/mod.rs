//! The cla model against a plain restatement of its definition, its saved state, and what it learns.

mod plain;
mod plain_memory;
mod plain_region;
mod random;
mod trials;

use htm_config::{ClaConfig, Config};
use htm_model::Table;
use htm_model::cla::{ClaModel, Input, Output, Value};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use plain::Plain;

fn preset(name: &str, overrides: &str) -> ClaConfig {
    let overrides: Vec<_> = overrides.split_whitespace().map(String::from).collect();
    Config::load(name, &overrides).unwrap().cla().unwrap().clone()
}

fn run(model: &mut ClaModel, inputs: &[Input]) -> Vec<Output> {
    inputs.iter().map(|input| model.step(input).unwrap().clone()).collect()
}

/// A random core after some steps, and steps to go on with.
fn running(rng: &mut ChaCha8Rng, steps_left: usize) -> (ClaModel, Vec<Input>) {
    let config = random::config(rng);
    let (mut model, steps) = (ClaModel::new(&config).unwrap(), rng.random_range(0..80));
    let inputs = random::stream(&config, steps + steps_left, rng);
    run(&mut model, &inputs[..steps]);
    (model, inputs[steps..].to_vec())
}

#[track_caller]
fn compare(model: &mut ClaModel, plain: &mut Plain, inputs: &[Input], seed: u64) -> Vec<Output> {
    let mut outputs = Vec::new();
    for (step, input) in inputs.iter().enumerate() {
        outputs.push(plain.step(input));
        assert_eq!(model.step(input).unwrap(), &outputs[step], "seed {seed}, step {step}");
        for (table, expected) in model.tables().iter().zip(&plain.tables) {
            assert_eq!(table, expected, "seed {seed}, step {step}");
        }
    }
    assert_eq!(model.predicted_cells(), plain.predicted_cells(), "seed {seed}");
    outputs
}

#[test]
fn the_model_follows_the_definition_on_random_configs() {
    let (mut outputs, mut full_pools) = (Vec::new(), 0);
    for seed in 0..120 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let config = random::config(rng);
        let mut model = ClaModel::new(&config).unwrap();
        let mut plain = Plain::at_power_up(&config, model.tables());
        assert_eq!(model.tables(), plain.tables, "seed {seed}");
        let inputs = random::stream(&config, 120, rng);
        outputs.extend(compare(&mut model, &mut plain, &inputs[..90], seed));

        // Skip to just before the counts are halved, with a history that makes high bins rare.
        plain.set("anomaly.state", 0, 0, rng.random_range(32750..32768));
        plain.set("anomaly.state", 0, 2, 4080);
        plain.table("anomaly.bins").values =
            [vec![3600, 401], vec![3; 26], vec![1, 0, 0, 0]].concat();
        let mut model = ClaModel::from_tables(&config, &plain.tables).unwrap();
        outputs.extend(compare(&mut model, &mut plain, &inputs[90..], seed));
        full_pools += usize::from(model.segment_count() == config.layers[0].memory.segments);
    }
    let seen = |test: fn(&Output) -> bool| outputs.iter().filter(|it| test(it)).count();
    assert!(full_pools > 20 && seen(|it| it.bursting() < it.active()) > 2000);
    assert!(
        seen(|it| it.gated) > 200
            && seen(|it| it.upper.concat().iter().any(|it| !it.bursting)) > 500
    );
    assert!(seen(|it| it.level > 0 && it.alarm) > 20 && seen(|it| it.out_of_range) > 20);
}

#[test]
fn resuming_equals_never_stopping() {
    for seed in 0..100 {
        let (mut model, inputs) = running(&mut ChaCha8Rng::seed_from_u64(seed), 60);
        let mut resumed = model.clone();
        for part in inputs.chunks(20) {
            resumed = ClaModel::from_tables(model.config(), &resumed.tables()).unwrap();
            assert_eq!(resumed.predicted_cells(), model.predicted_cells(), "seed {seed}");
            assert_eq!(run(&mut resumed, part), run(&mut model, part), "seed {seed}");
        }
        assert_eq!(resumed.tables(), model.tables(), "seed {seed}");
    }
}

/// Whatever is accepted must be saved unchanged, follow the definition, and load again later.
#[test]
fn a_changed_value_is_refused_by_its_table_or_runs_as_defined() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..40 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (model, inputs) = running(rng, 4);
        let (config, saved) = (model.config(), model.tables());
        for index in (0..saved.len()).filter(|&it| !saved[it].values.is_empty()) {
            let mut tables = saved.clone();
            let at = rng.random_range(0..tables[index].values.len());
            let old = tables[index].values[at];
            let values = [i32::MIN, -1, 0, 1, old - 1, old + 1, 15, 32767, 65535, i32::MAX];
            tables[index].values[at] = *values.choose(rng).unwrap();
            match ClaModel::from_tables(config, &tables) {
                Err(error) => {
                    assert!(error.to_string().starts_with("table "), "{error}");
                    refused += 1;
                }
                Ok(mut model) => {
                    assert_eq!(model.tables(), tables, "seed {seed}");
                    compare(
                        &mut model,
                        &mut Plain { config: config.clone(), tables, layer: 0 },
                        &inputs,
                        seed,
                    );
                    ClaModel::from_tables(config, &model.tables()).unwrap();
                    accepted += 1;
                }
            }
        }
    }
    assert!(refused > 200 && accepted > 200, "{refused} refused, {accepted} accepted");
}

#[test]
fn every_table_is_held_to_its_name_shape_and_range() {
    let damages: [fn(&mut Vec<Table>, usize); _] = [
        |tables, at| drop(tables.remove(at)),
        |tables, at| tables.insert(at, tables[at].clone()),
        |tables, at| tables[at].name.push('s'),
        |tables, at| tables[at].fields = 0,
        |tables, at| tables[at].fields = usize::MAX,
        |tables, at| tables[at].values.push(0),
        |tables, at| match tables[at].values.last_mut() {
            Some(last) => *last = 1 << 24,
            None => tables[at].values.push(0),
        },
    ];
    for seed in 0..8 {
        let (model, _) = running(&mut ChaCha8Rng::seed_from_u64(seed), 0);
        for (kind, damage) in damages.iter().enumerate() {
            for at in 0..model.tables().len() {
                let mut tables = model.tables();
                damage(&mut tables, at);
                let loaded = ClaModel::from_tables(model.config(), &tables);
                assert!(loaded.is_err(), "seed {seed}, damage {kind}, table {at}");
            }
        }
    }
}

#[test]
fn a_step_that_does_not_fit_changes_nothing() {
    let bits = |count| Value::Bits(vec![true; count]);
    for (name, values, expected) in [
        ("cla", vec![], "0 values for 2 fields"),
        ("cla", vec![Value::Word(1), bits(18)], "field 1 takes a word"),
        ("odour", vec![Value::Word(1)], "field 0 takes 500 bits"),
        ("odour", vec![bits(501)], "field 0 takes 500 bits"),
    ] {
        let mut model = ClaModel::new(&preset(name, "")).unwrap();
        let before = model.tables();
        assert!(model.step(&Input::new(values)).unwrap_err().to_string().contains(expected));
        assert_eq!(model.tables(), before);
    }
}

#[test]
fn sequences_that_share_16_elements_are_told_apart_on_ten_seeds() {
    let repeats = |overrides: &str| {
        trials::repeats_to_tell_apart(
            &preset("cla", &format!("{} {overrides}", trials::FINE_FIELD)),
            100,
        )
    };
    for seed in 1..=10 {
        assert!(repeats(&format!("seed={seed}")).unwrap().is_some_and(|it| it < 80), "seed {seed}");
    }
    assert_eq!(repeats("layers.0.memory.cells=1").unwrap(), None);
}

#[test]
fn what_was_learned_survives_noise_with_protection() {
    let protected = trials::survival(&preset("cla", ""), 20_000).unwrap();
    assert!(protected.filled >= 0.5 && protected.learned > 0.95, "{protected:?}");
    assert!(protected.kept >= 0.9, "{protected:?}");
    let bare = trials::survival(&preset("cla", "layers.0.memory.protect=false"), 20_000).unwrap();
    assert!(bare.kept < 0.5, "{bare:?}");
}
