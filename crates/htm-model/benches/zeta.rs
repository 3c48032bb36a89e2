//! Training and inference speed of each preset on one core, on generated digits.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use htm_config::zeta_presets;
use htm_data::Sdigit;
use htm_model::ZetaModel;

const IMAGES: usize = 2000;

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for preset in zeta_presets() {
        let config = preset.config().zeta()?.clone();
        let digits = Sdigit::new(config.image.width, config.image.height, config.classes);
        let data = digits.train(IMAGES, 1)?;
        let (images, labels) = (data.images().collect::<Vec<_>>(), data.labels()?);
        let train = || {
            let mut model = ZetaModel::new(&config).expect("a preset is legal");
            model.train(black_box(&images), labels, |_| {}).expect("the digits fit the preset");
            model
        };
        let model = train();

        let mut group = criterion.benchmark_group(preset.name);
        group.throughput(Throughput::Elements(IMAGES as u64));
        group.bench_function("train", |bencher| bencher.iter(train));
        group.bench_function("classify", |bencher| {
            bencher.iter(|| model.classify_batch(black_box(&images)));
        });
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
