//! Times the `usps` preset on one core, on USPS in file order. `scripts/bench-model.sh` runs it.
//!
//! Usage: `usps TRAIN TEST RAW_DIR`. It also writes the samples to RAW_DIR for `baseline.c`, and
//! prints the same three lines as that program.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cpu_time::ProcessTime;
use htm_config::Config;
use htm_data::{Dataset, ReadOptions};
use htm_model::ZetaModel;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [train, test, raw_dir] = &args[..] else { bail!("usage: usps TRAIN TEST RAW_DIR") };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;

    let config = Config::preset("usps")?.zeta()?.clone();
    let options = ReadOptions::new(config.image.width, config.image.height, config.classes);
    let train = htm_data::read(train, &options)?;
    let test = htm_data::read(test, &options.matching(train.known()))?;
    write_raw(&train, &raw_dir.join("train.raw"))?;
    write_raw(&test, &raw_dir.join("test.raw"))?;

    let mut model = ZetaModel::new(&config)?;
    let start = ProcessTime::now();
    let stats = model.train(&train.images().collect::<Vec<_>>(), train.labels()?, |_| {})?;
    let train_seconds = start.elapsed().as_secs_f64();

    let start = ProcessTime::now();
    let results = model.classify_batch(&test.images().collect::<Vec<_>>())?;
    let images_per_second = test.len() as f64 / start.elapsed().as_secs_f64();

    let answers = results.iter().zip(test.labels()?);
    let correct = answers.filter(|&(result, &label)| result.class == usize::from(label)).count();
    println!(
        "answer columns={} groups={} leftovers={} tam_updates={} weight_updates={} correct={correct}",
        stats.columns, stats.groups, stats.leftovers, stats.tam_updates, stats.weight_updates
    );
    println!("train_seconds {train_seconds:.4}");
    println!("images_per_second {images_per_second:.0}");
    Ok(())
}

/// For each sample, a label byte and then its pixels.
fn write_raw(data: &Dataset, path: &Path) -> Result<()> {
    let samples = data.labels()?.iter().zip(data.images());
    let bytes: Vec<_> =
        samples.flat_map(|(&label, image)| [&[label as u8], image].concat()).collect();
    Ok(std::fs::write(path, bytes)?)
}
