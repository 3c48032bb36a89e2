//! The testbench's stimuli, and what the reference model makes of them.
//!
//! The run is short, so that an event-driven simulator can finish it, yet goes through every phase.

use std::collections::BTreeSet;

use anyhow::Result;
use htm_blocks::zeta::{Sizes, packets, registers};
use htm_config::ZetaConfig;
use htm_model::ZetaModel;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::state::Image;
use crate::vectors::Vectors;

/// The level scans an image at every pixel, which is the slow part of training.
const SCANNED_IMAGES: usize = 2;
const TRAINING_IMAGES: usize = 6;
const TEST_IMAGES: usize = 4;
/// The training images show each of these twice, so that weights move both ways.
const CLASSES_SHOWN: usize = 3;
/// The range of the noise, in grey levels.
const NOISE_STEP: i32 = 32;
const MOST_NOISE: i32 = 512;
/// Of a table that inference never reads, no more words than this cross the bus.
const MOST_TRAINING_WORDS: usize = 2048;

/// The vectors, and what the testbench must know of them. The core trains on chip if it can and
/// there is no `trained` model; otherwise it is loaded.
pub(super) fn bench(sizes: &Sizes, trained: Option<&ZetaModel>) -> Result<(Vectors, Value)> {
    let config = sizes.config;
    let trains = sizes.learns && trained.is_none();
    let mut epochs = vec![0, config.top.epochs - 1];
    epochs.dedup();
    let Run { samples, model, results } = Run::telling(config, trained, &epochs)?;
    let (examples, tests) = samples.split_at(TRAINING_IMAGES);

    let (mut file, beat_bytes) = (Vectors::default(), config.bus.pixels_per_beat);
    let labelled =
        |(image, label): &(Vec<u8>, u8)| [&[*label][..], &vec![0; beat_bytes - 1], image].concat();
    file.add_packets(
        "Training packet",
        examples.iter().filter(|_| trains).map(labelled),
        beat_bytes,
    );
    let inputs_at =
        file.add_packets("Image packet", tests.iter().map(|(image, _)| image), beat_bytes);
    let results_at = file.add_packets("Expected result", results, config.bus.result_bytes_per_beat);
    let add_table = |image: &Image| {
        let most = if image.layout.used_in_inference { usize::MAX } else { MOST_TRAINING_WORDS };
        file.add_table(image, most, trained.map(|_| image.path(&config.name)))
    };
    let tables: Value =
        Image::all(&sizes.state_tables(), &model.tables())?.iter().map(add_table).collect();
    let facts = json!({
        "loads": !trains,
        "scanned": SCANNED_IMAGES,
        "examples": TRAINING_IMAGES,
        "tests": TEST_IMAGES,
        "epochs": epochs,
        "events": registers::DONE.mask()
            | registers::UNTRAINED.put((model.top_column_count() == 0).into()),
        "inputs_at": inputs_at,
        "results_at": results_at,
        "tables": tables,
    });
    Ok((file, facts))
}

/// The training and then the test images, with their labels; the model; and its result packets.
struct Run {
    samples: Vec<(Vec<u8>, u8)>,
    model: ZetaModel,
    results: Vec<Vec<u8>>,
}

impl Run {
    /// Clean images may make so few columns that every result is the same, which would check
    /// little, and noisy ones make a long run. This takes the least noise that tells them apart.
    fn telling(config: &ZetaConfig, trained: Option<&ZetaModel>, epochs: &[usize]) -> Result<Run> {
        let mut noise = NOISE_STEP;
        loop {
            let count = TRAINING_IMAGES + TEST_IMAGES;
            let samples: Vec<_> = (0..count).map(|number| draw(config, number, noise)).collect();
            let (examples, tests) = samples.split_at(TRAINING_IMAGES);
            let model = trained.cloned().map_or_else(|| train(config, examples, epochs), Ok)?;
            let results: Vec<_> =
                tests.iter().map(|(image, _)| result(&model, image)).collect::<Result<_>>()?;
            if results.iter().collect::<BTreeSet<_>>().len() >= CLASSES_SHOWN || noise >= MOST_NOISE
            {
                return Ok(Run { samples, model, results });
            }
            noise += NOISE_STEP;
        }
    }
}

fn train(config: &ZetaConfig, examples: &[(Vec<u8>, u8)], epochs: &[usize]) -> Result<ZetaModel> {
    let mut model = ZetaModel::new(config)?;
    for level in 0..config.levels.len() {
        for (image, _) in &examples[..SCANNED_IMAGES] {
            model.learn_columns(level, image)?;
        }
        for (image, _) in &examples[..SCANNED_IMAGES] {
            model.learn_tam(level, image)?;
        }
        model.group(level);
    }
    for &epoch in epochs {
        for (pattern, (image, label)) in examples.iter().enumerate() {
            model.learn_top(image, usize::from(*label), epoch, pattern)?;
        }
    }
    Ok(model)
}

/// The bytes of the result packet that the core must give.
fn result(model: &ZetaModel, image: &[u8]) -> Result<Vec<u8>> {
    let answer = model.classify(image)?;
    let header = packets::CLASS.put(answer.class as u32)
        | packets::NO_BELIEF.put(answer.no_belief.into())
        | packets::UNTRAINED.put((model.top_column_count() == 0).into());
    Ok([header as u16].into_iter().chain(answer.beliefs).flat_map(u16::to_le_bytes).collect())
}

/// Image `number` and its label: a soft bar whose slope tells the class, under noise.
fn draw(config: &ZetaConfig, number: usize, noise: i32) -> (Vec<u8>, u8) {
    let (width, height) = (config.image.width as i32, config.image.height as i32);
    let kind = number % CLASSES_SHOWN.min(config.classes);
    let (across, down) = [(2, 0), (0, 2), (1, 1)][kind];
    let offset = (number / CLASSES_SHOWN % 3) as i32 - 1;
    let pixel = |at: i32| {
        let (x, y) = (at % width - width / 2, at / width - height / 2);
        let distance = (across * x + down * y + offset).abs();
        let random = Sha256::digest([number as i32, at].map(i32::to_le_bytes).concat())[0];
        let bar = (240 - 48 * distance).max(16);
        (bar + (i32::from(random) - 128) * noise / 256).clamp(0, 255) as u8
    };
    let label = [0, config.classes - 1, config.classes / 2][kind];
    ((0..width * height).map(pixel).collect(), label as u8)
}
