//! Seeded damage to good files gives an error or a sound set, never a panic.

use htm_data::{PixelRange, ReadOptions, read};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::samples::*;

#[test]
fn damaged_files_never_panic() {
    let texts = [
        csv(),
        usps(),
        libsvm(1),
        label_last(unit),
        "a,1\nb,0\n".into(),
        ",0,1,2,3,4\n0,1,0,9,255,0\n".into(),
        "1 1:1\n".into(),
    ];
    let mut samples = texts.map(String::into_bytes).to_vec();
    samples.extend([idx_images(), gzip(csv())]);
    samples.extend(crate::numpy::samples());
    samples.push(crate::pictures::grey(digits().image(0)));
    let choices = [
        options(),
        test_options(PixelRange::BYTE),
        ReadOptions::new(1, 1, 10),
        ReadOptions::new(2, 2, 10),
    ];
    let symbols = b"019,;:\t \n\r\"#-.e\0\xff\xfe";
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..3000 {
        let mut bytes = samples[below(samples.len())].clone();
        for _ in 0..=below(4) {
            // The start of a file decides its layout, so half the damage goes there.
            let reach = [bytes.len(), bytes.len().min(20)][below(2)];
            let at = below(reach + 1);
            match below(4) {
                0 => bytes.truncate(at),
                1 => bytes.insert(at, symbols[below(symbols.len())]),
                2 => drop(bytes.drain(at..bytes.len().min(at + below(9)))),
                _ => bytes.iter_mut().skip(at).take(3).for_each(|byte| *byte = below(256) as u8),
            }
        }
        std::fs::write(file.path(), &bytes).unwrap();
        for options in &choices {
            match read(file.path(), options) {
                Ok(set) => {
                    assert!(!set.is_empty() && set.class_names().len() <= 10);
                    accepted += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
