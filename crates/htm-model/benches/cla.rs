//! Steps a second of each cla preset on one core, with learning on and the pool settled.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use htm_config::cla_presets;
use htm_model::ClaModel;

#[expect(dead_code, reason = "only its noise is needed")]
#[path = "../tests/recipe/cla/trials.rs"]
mod trials;

const STEPS: usize = 4000;
const CYCLE: usize = 25;

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for preset in cla_presets() {
        let config = preset.config().cla()?.clone();
        let noise: Vec<_> = trials::noise(&config).take(STEPS).collect();
        let cycle = noise[..CYCLE].iter().cycle().take(STEPS).cloned().collect();
        let mut group = criterion.benchmark_group(preset.name);
        group.throughput(Throughput::Elements(STEPS as u64));
        for (name, inputs) in [("cycle", cycle), ("noise", noise)] {
            let mut model = ClaModel::new(&config)?;
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    for input in &inputs {
                        black_box(model.step(input).expect("the steps fit the preset"));
                    }
                });
            });
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
