//! The simulator beside Verilator at its best settings: the same core, driver and data.
//!
//! Throughput is in simulated cycles a second of CPU time, the bus driver's share included.

use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use criterion::{Bencher, Criterion, SamplingMode, Throughput};
use htm_config::cla::{Encoder, Field};
use htm_config::{Config, Preset, cla_presets, zeta_presets};
use htm_cosim::cla::{Input, Runner, Value};
use htm_cosim::zeta::Driver;
use htm_cosim::{BuildOptions, Core, EngineKind, Profile, RunOptions};
use htm_data::Sdigit;
use htm_model::ZetaModel;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ENGINES: [(&str, EngineKind); 2] =
    [("sim", EngineKind::Simulator), ("verilator", EngineKind::Verilator)];
const TRAINING_IMAGES: usize = 200;
/// The level learns from about the same share of the images as in a full USPS run.
const LEVEL_IMAGES: usize = 7;
/// The state for inference comes from this many, so that the memories are well filled.
const LEARNED_IMAGES: usize = 4000;
const TEST_IMAGES: usize = 200;
/// A streaming core is timed after so many steps that its pool is full.
const LEARNED_STEPS: usize = 5000;
const TIMED_STEPS: usize = 200;

/// Gives the cycles that it took.
type Job<'a> = &'a dyn Fn(&mut Driver) -> Result<u64>;

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    // Preparing a preset takes seconds, which a filter on the benchmarks' names does not spare.
    let only = std::env::var("PRESETS").ok();
    let is_wanted = |preset: &&Preset| match &only {
        Some(names) => names.split_whitespace().any(|name| name == preset.name),
        // `thesis-4level-small` stands in for its 41 MB.
        None => preset.name != "thesis-4level",
    };
    for preset in zeta_presets().filter(is_wanted) {
        compare(&mut criterion, preset.name, preset.config())?;
    }
    for preset in cla_presets().filter(is_wanted) {
        compare_streaming(&mut criterion, preset.name, &preset.config())?;
    }
    criterion.final_summary();
    Ok(())
}

fn compare(criterion: &mut Criterion, name: &str, config: Config) -> Result<()> {
    let mut zeta = config.zeta()?.clone();
    let digits = Sdigit::new(zeta.image.width, zeta.image.height, zeta.classes);
    let (data, test) = (digits.train(LEARNED_IMAGES, 1)?, digits.test(TEST_IMAGES, 1)?);
    let (images, labels) = (data.images().collect::<Vec<_>>(), data.labels()?);
    let test: Vec<_> = test.images().collect();
    let mut model = ZetaModel::new(&zeta)?;
    model.train(&images, labels, |_| {})?;
    zeta.levels.iter_mut().for_each(|level| level.training_images = LEVEL_IMAGES);
    let config = Config::Zeta(zeta);

    let start = |engine: EngineKind| {
        let options = BuildOptions { profile: Profile::Fast, ..engine.into() };
        Driver::new(&Core::build(&config, &options)?, &RunOptions::default())
    };
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("start/sim", |bencher| time(bencher, || start(EngineKind::Simulator)));

    let train = |driver: &mut Driver| {
        let before = driver.bus.cycle();
        driver.train(&images[..TRAINING_IMAGES], &labels[..TRAINING_IMAGES], |_| {})?;
        Ok(driver.bus.cycle() - before)
    };
    let classify = |driver: &mut Driver| Ok(driver.classify(&test, |_| {})?.cycles);
    let jobs: [(&str, Job); 2] = [("train", &train), ("classify", &classify)];
    let trained = |engine| {
        let mut driver = start(engine)?;
        driver.load(&model.tables())?;
        anyhow::Ok(driver)
    };
    for (job_name, job) in jobs {
        let cycles = job(&mut trained(EngineKind::Simulator)?)?;
        group.throughput(Throughput::Elements(cycles));
        for (engine_name, engine) in ENGINES {
            // Made on first use, so that a filtered run builds no Verilator model in vain.
            let mut driver = None;
            group.bench_function(format!("{job_name}/{engine_name}"), |bencher| {
                let driver = driver.get_or_insert_with(|| trained(engine).expect("it starts"));
                time(bencher, || {
                    let taken = job(driver)?;
                    ensure!(taken == cycles, "{engine_name} took {taken} cycles, not {cycles}");
                    Ok(())
                });
            });
        }
    }
    group.finish();
    Ok(())
}

/// A field's value in a cycle of 48 steps, under noise.
fn value(field: &Field, number: usize, random: &mut ChaCha8Rng) -> Value {
    let phase = number % 48;
    let time = (phase * 65_536 / 48) as u16;
    match field.encoder() {
        Encoder::Scalar => Value::Word(time.abs_diff(0x8000) + random.random_range(0..0x4000)),
        Encoder::Cyclic => Value::Word(time),
        Encoder::Category => Value::Word((phase % field.buckets) as u16),
        Encoder::Raw => {
            let bit = |at: usize| ((at * 7 + phase * 11) % 48 < 10) ^ random.random_bool(0.05);
            Value::Bits((0..field.buckets).map(bit).collect())
        }
    }
}

fn compare_streaming(criterion: &mut Criterion, name: &str, config: &Config) -> Result<()> {
    let cla = config.cla()?;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let step = |number: usize| Input {
        label: cla.classifier.map(|classifier| (number % 48 % classifier.classes) as u16),
        ..Input::new(cla.fields.iter().map(|field| value(field, number, &mut random)).collect())
    };
    let inputs: Vec<_> = (0..LEARNED_STEPS + TIMED_STEPS).map(step).collect();
    let (learned, timed) = inputs.split_at(LEARNED_STEPS);
    let mut model = Runner::new(cla, None)?;
    model.steps(learned)?;
    let state = model.state()?;

    let build = |engine: EngineKind| {
        Core::build(config, &BuildOptions { profile: Profile::Fast, ..engine.into() })
    };
    let start = |engine| Runner::of_core(&build(engine)?, &RunOptions::default());
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("start/sim", |bencher| time(bencher, || start(EngineKind::Simulator)));

    for (job_name, learn) in [("train", true), ("infer", false)] {
        let timed: Vec<_> = timed.iter().map(|input| Input { learn, ..input.clone() }).collect();
        let run = |core: &Core| {
            let mut runner = Runner::of_core(core, &RunOptions::default())?;
            runner.load(&state)?;
            let start = ThreadTime::now();
            runner.steps(&timed)?;
            anyhow::Ok((runner.cycles().unwrap_or(0), start.elapsed()))
        };
        let (cycles, _) = run(&build(EngineKind::Simulator)?)?;
        group.throughput(Throughput::Elements(cycles));
        for (engine_name, engine) in ENGINES {
            let mut core = None;
            group.bench_function(format!("{job_name}/{engine_name}"), |bencher| {
                let core = core.get_or_insert_with(|| build(engine).expect("it builds"));
                bencher.iter_custom(|runs| {
                    let runs = (0..runs).map(|_| run(core).expect("the run succeeds"));
                    let runs = runs.inspect(|&(taken, _)| assert_eq!(taken, cycles));
                    runs.map(|(_, time)| time).sum()
                });
            });
        }
    }
    group.finish();
    Ok(())
}

fn time<T>(bencher: &mut Bencher, mut job: impl FnMut() -> Result<T>) {
    bencher.iter_custom(|runs| {
        let start = ThreadTime::now();
        (0..runs).for_each(|_| drop(job().expect("the run succeeds")));
        start.elapsed()
    });
}
