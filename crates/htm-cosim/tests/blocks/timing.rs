use htm_blocks::Variant;
use htm_blocks::zeta::{Sizes, timing};
use htm_config::Config;
use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, RunOptions};
use htm_model::Table;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bench::{for_each_shape, random_bytes};

/// A state whose memories are full. What they hold does not change the cycles of inference.
fn full_state(sizes: &Sizes) -> Vec<Table> {
    let tables = sizes.state_tables();
    let capacity =
        |id| tables.iter().find(|table| table.id == id).unwrap().largest.unwrap() as usize;
    tables
        .iter()
        .map(|table| {
            let rows = table.extent.rows(capacity);
            let values = vec![table.largest.unwrap_or(0) as i32; rows * table.row.lanes];
            Table { name: table.name.clone(), fields: table.row.lanes, values }
        })
        .collect()
}

fn driver(sizes: &Sizes) -> Driver {
    let variant = if sizes.learns { Variant::Learning } else { Variant::InferenceOnly };
    let options = BuildOptions { variant, ..BuildOptions::default() };
    let core = Core::build(&Config::Zeta(sizes.config.clone()), &options).unwrap();
    Driver::new(&core, &RunOptions::default()).unwrap()
}

fn check_inference(sizes: &Sizes) {
    let mut driver = driver(sizes);
    driver.load(&full_state(sizes)).unwrap();
    for images in [1, 2, 9] {
        let run =
            driver.classify(&vec![vec![0; sizes.config.image.pixels()]; images], |_| {}).unwrap();
        assert_eq!(
            run.cycles,
            timing::inference_cycles(sizes, images),
            "{images} of {:?}",
            sizes.config
        );
    }
}

#[test]
fn inference_takes_exactly_the_calculated_cycles() {
    for_each_shape(|sizes, _| check_inference(sizes));
    for preset in htm_config::zeta_presets() {
        let config = Config::preset(preset.name).unwrap().zeta().unwrap().clone();
        // Loading the largest TAMs would take millions of cycles.
        let tables = Sizes::new(&config, Variant::Learning).state_tables();
        let is_small = tables.iter().map(|table| table.capacity).sum::<usize>() < 100_000;
        check_inference(&Sizes::new(
            &config,
            if is_small { Variant::Learning } else { Variant::InferenceOnly },
        ));
    }
}

#[test]
fn random_configs_keep_to_their_calculated_cycles() {
    for seed in 0..60 {
        let config = htm_cosim::regress::random_config(seed).zeta().unwrap().clone();
        check_inference(&Sizes::new(&config, Variant::Learning));
        check_training(
            &Sizes::new(&config, Variant::Learning),
            &mut ChaCha8Rng::seed_from_u64(seed),
        );
    }
}

#[test]
fn training_stays_within_its_bound_in_every_phase() {
    for_each_shape(check_training);
}

fn check_training(sizes: &Sizes, rng: &mut ChaCha8Rng) {
    let (config, patterns) = (sizes.config, 60);
    let images: Vec<_> =
        (0..patterns).map(|_| random_bytes(rng, config.image.pixels(), 256)).collect();
    let labels: Vec<_> = (0..patterns).map(|_| rng.random_range(0..config.classes)).collect();
    let phases = driver(sizes).train(&images, &labels, |_| {}).unwrap().phases;
    let bound = timing::TrainingBound::new(sizes, patterns);
    let mut measured = [0; 4];
    for (index, (_, cycles)) in phases.iter().enumerate() {
        measured[if index < 3 * config.levels.len() { index % 3 } else { 3 }] += cycles;
    }
    let bounds = [bound.columns, bound.tam, bound.grouping, bound.top];
    assert!(
        measured.iter().zip(bounds).all(|(&cycles, bound)| cycles <= bound),
        "{measured:?} {bound:?} {config:?}"
    );
}
