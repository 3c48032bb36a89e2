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

use crate::state::{self, Image};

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

/// The text of the vector file, and what the testbench must know of it.
pub(crate) struct Vectors {
    pub text: String,
    pub facts: Value,
}

impl Vectors {
    /// The core trains on chip if it can and there is no `trained` model; otherwise it is loaded.
    pub fn new(sizes: &Sizes, trained: Option<&ZetaModel>) -> Result<Vectors> {
        let config = sizes.config;
        let trains = sizes.learns && trained.is_none();
        let mut epochs = vec![0, config.top.epochs - 1];
        epochs.dedup();
        let Run { samples, model, results } = Run::telling(config, trained, &epochs)?;
        let (examples, tests) = samples.split_at(TRAINING_IMAGES);

        let beat_bytes = config.bus.pixels_per_beat;
        let mut file = Sections::default();
        for (number, (image, label)) in examples.iter().enumerate().filter(|_| trains) {
            let packet = [beats(&[*label], beat_bytes), beats(image, beat_bytes)].concat();
            file.add(&format!("Training packet {number}"), &packet, beat_bytes.div_ceil(4));
        }
        let images_at = file.words.len();
        for (number, (image, _)) in tests.iter().enumerate() {
            let packet = beats(image, beat_bytes);
            file.add(&format!("Image packet {number}"), &packet, beat_bytes.div_ceil(4));
        }
        let (results_at, beat_bytes) = (file.words.len(), config.bus.result_bytes_per_beat);
        for (number, result) in results.iter().enumerate() {
            let packet = beats(result, beat_bytes);
            file.add(&format!("Expected result {number}"), &packet, beat_bytes.div_ceil(4));
        }

        // A given model is read from its own images, which follow this file's words.
        let (state_at, mut tables) = (file.words.len(), Vec::new());
        for image in Image::all(sizes, &model.tables())? {
            let most =
                if image.layout.used_in_inference { usize::MAX } else { MOST_TRAINING_WORDS };
            let most = most - most % image.layout.words_per_row();
            tables.push(json!({
                "id": image.layout.id,
                "name": image.layout.name,
                "at": file.words.len(),
                "words": image.words.len(),
                "moved": image.words.len().min(most),
                "file": trained.map(|_| image.path(&config.name)),
            }));
            file.words.extend(&image.words);
            if trained.is_none() {
                file.text += &image.to_hex();
            }
        }
        let facts = json!({
            "trains": trains,
            "scanned": SCANNED_IMAGES,
            "examples": TRAINING_IMAGES,
            "tests": TEST_IMAGES,
            "epochs": epochs,
            "events": registers::DONE.mask()
                | registers::UNTRAINED.put((model.top_column_count() == 0).into()),
            "images_at": images_at,
            "results_at": results_at,
            "tables": tables,
            "file_words": if trained.is_some() { state_at } else { file.words.len() },
            "words": file.words.len(),
            "checksum": state::checksum(&file.words),
        });
        Ok(Vectors { text: file.text, facts })
    }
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

#[derive(Default)]
struct Sections {
    text: String,
    words: Vec<u32>,
}

impl Sections {
    fn add(&mut self, title: &str, words: &[u32], words_per_beat: usize) {
        self.text += &state::hex(title, words, words_per_beat * (8 / words_per_beat).max(1));
        self.words.extend(words);
    }
}

fn train(config: &ZetaConfig, examples: &[(Vec<u8>, u8)], epochs: &[usize]) -> Result<ZetaModel> {
    let mut model = ZetaModel::new(config)?;
    for (image, _) in &examples[..SCANNED_IMAGES] {
        model.learn_columns(image)?;
    }
    for (image, _) in &examples[..SCANNED_IMAGES] {
        model.learn_tam(image)?;
    }
    model.group();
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

/// Cuts bytes into beats, and fills each beat with zeros to whole words.
fn beats(bytes: &[u8], beat_bytes: usize) -> Vec<u32> {
    let mut words = Vec::new();
    for beat in bytes.chunks(beat_bytes) {
        let mut beat = beat.to_vec();
        beat.resize(beat_bytes.next_multiple_of(4), 0);
        words.extend(beat.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    }
    words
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
