//! The cycles that the cla core's blocks declare, against the simulator.

use htm_blocks::cla::Sizes;
use htm_blocks::cla::registers::{BUSY, STATUS};
use htm_blocks::cla::timing::{StepCycles, clear_cycles};
use htm_config::Config;
use htm_config::cla::Inputs;
use htm_cosim::cla::{Input, Runner, Value};
use htm_cosim::regress::random_cla_config;
use htm_cosim::{BuildOptions, Core, RunOptions};
use htm_model::Table;

fn start(config: &Config) -> (Runner, StepCycles) {
    let core = Core::build(config, &BuildOptions::default()).unwrap();
    let bounds = StepCycles::new(&Sizes::new(config.cla().unwrap()));
    (Runner::checked(&core, &RunOptions::default()).unwrap(), bounds)
}

fn cycles(runner: &mut Runner, input: &Input) -> u64 {
    let before = runner.cycles().unwrap();
    runner.step(input).unwrap();
    runner.cycles().unwrap() - before
}

fn values<'a>(tables: &'a mut [Table], name: &str) -> &'a mut Vec<i32> {
    &mut tables.iter_mut().find(|table| table.name == name).unwrap().values
}

/// The runner's state, with full pools of empty segments.
fn with_full_pool(runner: &mut Runner) -> Vec<Table> {
    let mut tables = runner.state().unwrap();
    for (index, memory) in runner.config().layers.iter().map(|layer| layer.memory).enumerate() {
        *values(&mut tables, &format!("layer{index}.pool")) = vec![memory.segments as i32, 0];
        for (name, fields) in
            [("owners", 1), ("uses", 1), ("sources", memory.synapses), ("distal", memory.synapses)]
        {
            *values(&mut tables, &format!("layer{index}.{name}")) =
                vec![0; memory.segments * fields];
        }
    }
    tables
}

#[test]
fn the_quickest_steps_and_the_clearing_take_exactly_the_calculated_cycles() {
    for seed in 0..16 {
        let config = random_cla_config(seed);
        let (mut runner, bounds) = start(&config);
        let fields = runner.config().fields.len();
        let gap = Input { reset: true, ..Input::new(vec![Value::Missing; fields]) };
        assert_eq!(cycles(&mut runner, &gap), bounds.least, "seed {seed}");
        let tables = with_full_pool(&mut runner);
        runner.load(&tables).unwrap();
        assert_eq!(cycles(&mut runner, &gap), bounds.full_pool, "seed {seed}");

        let clearing = clear_cycles(&Sizes::new(runner.config()));
        let bus = runner.bus().unwrap();
        bus.reset().unwrap();
        let reset = bus.cycle();
        bus.wait_for_zero(STATUS, BUSY, "the clearing").unwrap();
        // Polling STATUS adds up to two reads.
        assert!((clearing..clearing + 10).contains(&(bus.cycle() - reset)), "seed {seed}");
    }
}

/// The cycles of a repeated input, when `active` segments of a full pool predict its columns with
/// `lit` slots each.
fn predicted_step(runner: &mut Runner, active: usize, lit: usize) -> u64 {
    let input = Input { reset: true, ..Input::words(&[20_000, 0]) };
    let memory = runner.config().layers[0].memory;
    runner.step(&input).unwrap();
    let mut tables = with_full_pool(runner);
    let ranks = values(&mut tables, "layer0.active").chunks(3);
    let winners: Vec<_> = ranks.map(|rank| rank[1] * memory.cells as i32 + rank[2]).collect();
    for segment in 0..active {
        values(&mut tables, "layer0.owners")[segment] = winners[segment % winners.len()];
        let slots = segment * memory.synapses..segment * memory.synapses + lit;
        values(&mut tables, "layer0.sources")[slots.clone()].copy_from_slice(&winners[..lit]);
        values(&mut tables, "layer0.distal")[slots].fill(15);
    }
    runner.load(&tables).unwrap();
    cycles(runner, &Input { reset: false, ..input })
}

#[test]
fn a_learned_step_is_the_typical_one_and_a_pool_of_active_segments_nears_the_most() {
    let plain = Config::preset("cla-small").unwrap();
    // The second layer's memory does not learn, so all its columns burst.
    let mut stacked = plain.cla().unwrap().clone();
    let mut upper = stacked.layers[0];
    upper.inputs = Some(Inputs { columns: Some(0), ..Inputs::default() });
    (upper.pooler.persistence, upper.memory.segments, upper.memory.learning) = (3, 4, false);
    stacked.layers[0].pooler.assist = 1;
    stacked.layers.push(upper);
    [plain, Config::Cla(stacked)].iter().for_each(check_learned_and_crowded);
}

fn check_learned_and_crowded(config: &Config) {
    let (mut runner, bounds) = start(config);
    let layer = runner.config().layers[0];
    // The anomaly level starts after 64 steps.
    runner.steps(&vec![Input::words(&[20_000, 0]); 65]).unwrap();
    let learned = predicted_step(&mut runner, layer.pooler.active, layer.memory.growth);
    assert_eq!(learned, bounds.typical);
    let crowded = predicted_step(&mut runner, layer.memory.segments, layer.memory.activation);
    assert!((bounds.most / 2..=bounds.most).contains(&crowded), "{crowded} of {bounds:?}");
}
