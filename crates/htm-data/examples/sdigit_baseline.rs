//! Prints how nearest neighbour scores on 16x16 SDIGIT, averaged over seeds 1 to 5.

use anyhow::Result;
use htm_data::{Dataset, Sdigit, Variation};

const SEEDS: u32 = 5;
const TEST_IMAGES: usize = 1000;

fn main() -> Result<()> {
    for (name, variation) in [("default", Variation::default()), ("mild", Variation::MILD)] {
        println!("{name} variation");
        print_table(&Sdigit { variation, ..Sdigit::new(16, 16, 10) })?;
    }
    Ok(())
}

fn print_table(digits: &Sdigit) -> Result<()> {
    println!("patterns  accuracy  translated  accuracy");
    for patterns in [50, 100, 250] {
        let (mut plain, mut derived, mut translated) = (0.0, 0, 0.0);
        for seed in 1..=SEEDS.into() {
            let (train, test) = (digits.train(patterns, seed)?, digits.test(TEST_IMAGES, seed)?);
            let moved = train.translations()?;
            plain += percent_correct(&train, &test)? / f64::from(SEEDS);
            translated += percent_correct(&moved, &test)? / f64::from(SEEDS);
            derived += moved.len();
        }
        println!("{patterns:8}  {plain:7.1}%  {:10}  {translated:7.1}%", derived / SEEDS as usize);
    }
    Ok(())
}

fn percent_correct(train: &Dataset, test: &Dataset) -> Result<f64> {
    let mut correct = 0;
    for (image, label) in test.images().zip(test.labels()?) {
        let nearest = train
            .images()
            .zip(train.labels()?)
            .min_by_key(|(stored, _)| squared_distance(stored, image));
        correct += u32::from(nearest.is_some_and(|(_, answer)| answer == label));
    }
    Ok(100.0 * f64::from(correct) / test.len() as f64)
}

fn squared_distance(a: &[u8], b: &[u8]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| (i32::from(a) - i32::from(b)).pow(2)).sum()
}
