//! The model against a plain restatement of the algorithm, and at the edges of its definition.

mod cla;
mod kinds;
mod plain;

use htm_config::{Config, ZetaConfig};
use htm_data::Sdigit;
use htm_model::zeta::{pcw::Pcw, window::UNMOVED};
use htm_model::{Phase, ZetaModel};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use plain::{Plain, best};

fn usps_with(overrides: &str) -> anyhow::Result<ZetaConfig> {
    let overrides: Vec<_> = overrides.split_whitespace().map(String::from).collect();
    let config = Config::load("usps", &overrides)?.zeta()?.clone();
    Ok(config)
}

fn random_config(rng: &mut ChaCha8Rng) -> anyhow::Result<ZetaConfig> {
    let mut sets =
        String::from("levels.0.parallel_columns=1 top.parallel_matches=1 top.parallel_scores=1");
    sets += [" levels.0.filter=none", ""][rng.random_range(0..2)];
    sets += [" top.translate=false", ""][rng.random_range(0..2)];
    // A quarter of the values sit at an end of their range, and the rest lean towards the low end.
    let mut set = |key: &str, low: u32, high: u32| {
        let value = match rng.random_range(0..8) {
            0 => low,
            1 => high,
            _ => rng.random_range(low..=high).min(rng.random_range(low..=high)),
        };
        sets += &format!(" {key}={value}");
        value
    };
    set("image.width", 1, 20);
    set("image.height", 1, 20);
    set("image.pixel_bits", 1, 8);
    set("classes", 2, 12);
    let size = set("levels.0.window.size", 1, 9);
    set("levels.0.window.stride", 1, 4);
    set("levels.0.window.pad", 0, (size - 1).min(3));
    set("levels.0.training_images", 1, 5);
    let capacity = set("levels.0.columns.capacity", 1, 140);
    set("levels.0.columns.threshold", 0, 3 * size * size);
    set("levels.0.columns.fraction_bits", 0, 8);
    set("levels.0.tam.look_back", 1, 8);
    set("levels.0.tam.count_bits", 1, 16);
    set("levels.0.groups.count", 1, capacity);
    set("levels.0.groups.max_size", 1, capacity.min(12));
    set("levels.0.pcg.seen_bits", 1, 24);
    set("levels.0.pcg.penalty", 0, 15);
    set("levels.0.belief.bits", 1, 8);
    set("levels.0.belief.shift", 0, 8);
    set("top.capacity", 1, 150);
    set("top.energy_step", 1, 60);
    let weight_bits = set("top.weight_bits", 2, 12);
    set("top.first_weight", 1, (1 << (weight_bits - 1)) - 1);
    set("top.update_margin", 0, 20_000);
    set("top.insert_margin", 0, 20_000);
    set("top.epochs", 1, 6);
    set("top.rate_shift", 0, 7);
    set("top.epochs_per_shift", 1, 3);
    set("normalizer.bits", 1, 16);
    usps_with(&sets)
}

/// Noise, black-and-white noise, sparse dots, or now and then one flat shade.
fn random_image(config: &ZetaConfig, rng: &mut ChaCha8Rng) -> Vec<u8> {
    let (style, shade) = (rng.random_range(0..10), rng.random());
    let pixel = |_| match style {
        0..3 => rng.random(),
        3..6 => 255 * u8::from(rng.random_bool(0.5)),
        6..9 => shade * u8::from(rng.random_bool(0.1)),
        _ => shade,
    };
    (0..config.image.pixels()).map(pixel).collect()
}

fn assert_equals_plain(config: &ZetaConfig, count: usize, rng: &mut ChaCha8Rng) {
    let images: Vec<_> = (0..count + 4).map(|_| random_image(config, rng)).collect();
    let labels: Vec<_> = (0..count).map(|_| rng.random_range(0..config.classes)).collect();
    let plain = Plain::trained(config, &images[..count], &labels);
    let mut model = ZetaModel::new(config).unwrap();
    model.train(&images[..count], &labels, |_| {}).unwrap();

    let tables = model.tables();
    assert_eq!(tables.len(), plain.tables().len());
    for (table, expected) in tables.iter().zip(plain.tables()) {
        let values = table.values.iter().map(|&value| i64::from(value));
        assert!(values.eq(expected), "{} differs for {config:?}", table.name);
    }
    let reloaded = ZetaModel::from_tables(config, &tables).unwrap();
    assert!(reloaded.tables() == tables, "reloading changes {config:?}");
    for image in &images[count - 1..] {
        let (result, scores) = (reloaded.classify(image).unwrap(), plain.scores(image));
        assert_eq!(result.scores, scores, "{config:?}");
        assert_eq!(Some(result.class), best(0..scores.len(), |class| scores[class]));
        let sum: i64 = scores.iter().filter(|&&score| score > 0).sum();
        let share = |score: &i64| ((1 << config.normalizer.bits) - 1) * score.max(&0) / sum.max(1);
        assert!(result.beliefs.iter().map(|&b| i64::from(b)).eq(scores.iter().map(share)));
        assert_eq!(result.no_belief, sum == 0);
    }
}

#[test]
fn random_configs_equal_the_plain_recipe() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut checked = 0;
    while checked < 200 {
        if let Ok(config) = random_config(&mut rng) {
            assert_equals_plain(&config, rng.random_range(1..40), &mut rng);
            checked += 1;
        }
    }
}

#[test]
fn random_configs_of_every_kind_equal_the_plain_recipe() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut checked = 0;
    while checked < 200 {
        let Ok(mut config) = random_config(&mut rng) else { continue };
        kinds::vary(&mut config, &mut rng);
        if config.validate().is_ok() {
            assert_equals_plain(&config, rng.random_range(1..16), &mut rng);
            checked += 1;
        }
    }
}

#[test]
fn the_gaussian_table_is_the_gaussian() {
    let mut belief = usps_with("").unwrap().levels[0].belief;
    for (sigma_tenths, shift) in [(1, 0), (1, 20), (15, 0), (250, 3), (65_535, 0), (65_535, 20)] {
        (belief.sigma_tenths, belief.shift) = (sigma_tenths, shift);
        let (table, sigma) = (belief.gaussian(), f64::from(sigma_tenths) / 10.0);
        for i in 0..256 {
            let exact = 65535.0 * (-((i << shift) as f64) / sigma.powi(2)).exp();
            let entry = f64::from(table.get(i).copied().unwrap_or(0));
            assert!(
                (entry - exact).abs() <= 2.0,
                "sigma {sigma}, shift {shift}, entry {i}: {entry}"
            );
        }
    }
}

#[test]
fn the_largest_configs_equal_the_plain_recipe() {
    let few = "levels.0.columns.capacity=20 levels.0.parallel_columns=1 levels.0.training_images=3";
    let coarse = "levels.0.belief.bits=8 top.energy_step=1024 top.parallel_matches=1";
    for overrides in [
        format!(
            "{few} {coarse} image.pixel_bits=8 levels.0.window.size=16 levels.0.belief.shift=8"
        ),
        format!("{few} {coarse} image.pixel_bits=8 image.width=128 image.height=128 top.epochs=1"),
        "levels.0.columns.capacity=300 levels.0.columns.threshold=0 levels.0.groups.count=256 \
         levels.0.groups.max_size=1 levels.0.training_images=3 classes=256"
            .into(),
    ] {
        assert_equals_plain(&usps_with(&overrides).unwrap(), 6, &mut ChaCha8Rng::seed_from_u64(2));
    }
}

#[test]
fn scores_may_exceed_32_bits() {
    let mut pcw = Pcw::new(&usps_with("top.weight_bits=12").unwrap().top, 2);
    (0..16384).for_each(|_| pcw.push([2047, -2047]));
    assert_eq!(pcw.scores(&[255; 16384]), [16384 * 255 * 2047, -16384 * 255 * 2047]);
}

#[test]
fn an_untrained_core_has_no_belief_and_every_step_is_defined() {
    let mut model = ZetaModel::new(&usps_with("").unwrap()).unwrap();
    let image = [200; 256];
    assert_eq!(model.learn_tam(0, &image).unwrap(), 0);
    assert_eq!(model.group(0)[0].groups, 0);
    let beliefs = model.level_beliefs(&image, UNMOVED).unwrap();
    assert_eq!((beliefs.costs, beliefs.winners), (vec![15; 64 * 16], vec![0; 64]));
    let result = model.classify(&image).unwrap();
    assert_eq!((result.class, result.no_belief), (0, true));
    assert_eq!((result.scores, result.beliefs), (vec![0; 10], vec![0; 10]));

    // Columns that were never grouped are in group 0, and the empty groups cost the most.
    model.learn_columns(0, &image).unwrap();
    let costs = model.level_beliefs(&image, UNMOVED).unwrap().costs;
    assert!(costs.chunks(16).all(|window| window[0] == 0 && window[1..] == [15; 15]));
    assert!(model.learn_top(&image, 7, 0, 0).unwrap().inserted);
    assert_eq!(model.classify(&image).unwrap().scores[7], 255 * 32);
}

#[test]
fn single_steps_and_any_thread_count_give_the_same_core() {
    let config = usps_with("levels.0.training_images=20 top.epochs=2").unwrap();
    let digits = Sdigit::new(16, 16, 10).train(303, 1).unwrap();
    let (images, labels) = (digits.images().collect::<Vec<_>>(), digits.labels().unwrap());

    let mut stepped = ZetaModel::new(&config).unwrap();
    images[..20].iter().for_each(|image| stepped.learn_columns(0, image).unwrap());
    let tam_updates: u64 =
        images[..20].iter().map(|image| stepped.learn_tam(0, image).unwrap()).sum();
    stepped.group(0);
    for epoch in 0..2 {
        for (pattern, image) in images.iter().enumerate() {
            stepped.learn_top(image, labels[pattern].into(), epoch, pattern).unwrap();
        }
    }
    let results: Vec<_> = images.iter().map(|image| stepped.classify(image).unwrap()).collect();

    for threads in [1, 3] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (mut model, mut last) = (ZetaModel::new(&config).unwrap(), None);
            let stats = model.train(&images, labels, |progress| last = Some(progress)).unwrap();
            assert!(model.tables() == stepped.tables());
            assert!(model.classify_batch(&images).unwrap() == results);
            assert_eq!(stats.tam_updates, tam_updates);
            let last = last.unwrap();
            assert_eq!((last.phase, last.done, last.total), (Phase::Top { epoch: 1 }, 646, 646));
        });
    }
}

#[test]
fn a_bad_sample_is_named_and_nothing_is_learned() {
    let mut model = ZetaModel::new(&usps_with("").unwrap()).unwrap();
    let untrained = model.tables();
    let (good, short) = (vec![9; 256], vec![9; 255]);
    let mut refusal = |images: &[&Vec<u8>], labels: &[u8]| {
        format!("{:#}", model.train(images, labels, |_| {}).unwrap_err())
    };
    assert!(refusal(&[&good, &short], &[0, 1]).starts_with("image 1: the image has 255 pixels"));
    assert!(refusal(&[&good, &good], &[0, 10]).starts_with("image 1: the label is 10"));
    assert_eq!(refusal(&[&good], &[0, 1]), "there are 1 images and 2 labels");
    assert!(model.learn_top(&good, 10, 0, 0).is_err() && model.classify(&short).is_err());
    assert_eq!(model.tables(), untrained);
}
