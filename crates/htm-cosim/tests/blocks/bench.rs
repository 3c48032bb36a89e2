//! Drives one block by the names of its ports.

use std::sync::Arc;

use htm_blocks::Variant;
use htm_blocks::zeta::{Block, Sizes};
use htm_config::{Config, ZetaConfig};
use htm_model::zeta::column_memory::ColumnMemory;
use htm_model::zeta::window::element_range;
use netlist::{Module, RESET};
use netlist_sim::{PortId, Simulator};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Changes to `tiny`: none; odd sizes whose counters saturate; one of everything; all lanes at once,
/// with growth by top neighbours.
const SHAPES: [&str; 4] = [
    "",
    "image.width=9 image.height=7 image.pixel_bits=2 classes=3 bus.pixels_per_beat=5 \
     L.filter=none L.window.size=3 L.window.stride=2 L.columns.capacity=29 L.columns.threshold=7 \
     L.columns.fraction_bits=1 L.parallel_columns=3 L.tam.look_back=3 L.tam.count_bits=2 \
     L.groups.count=5 L.groups.max_size=3 L.pcg.seen_bits=3 L.pcg.penalty=3 top.capacity=67 \
     top.parallel_matches=3 top.parallel_scores=6 top.weight_bits=4 top.first_weight=5 \
     top.rate_shift=5 top.energy_step=3 normalizer.bits=7",
    "image.width=1 image.height=1 classes=2 L.filter=none L.window.size=1 L.window.pad=0 \
     L.columns.capacity=1 L.columns.fraction_bits=0 L.parallel_columns=1 L.tam.look_back=1 \
     L.groups.count=1 L.groups.max_size=1 top.capacity=1 top.parallel_scores=1 normalizer.bits=1",
    "bus.pixels_per_beat=64 L.parallel_columns=32 L.groups.count=20 top.capacity=20 \
     top.parallel_matches=20 top.parallel_scores=20 bus.result_bytes_per_beat=2 \
     L.groups.growth=top_neighbours L.groups.neighbours=2 L.groups.link_bits=3",
];

/// `tiny` with the changes in `overrides`, where `L.` stands for its level.
pub fn tiny_with(overrides: &str) -> ZetaConfig {
    preset_with("tiny", overrides)
}

/// A preset with the changes in `overrides`, where `L.` stands for its first level.
pub fn preset_with(preset: &str, overrides: &str) -> ZetaConfig {
    let overrides: Vec<_> =
        overrides.split_whitespace().map(|o| o.replace("L.", "levels.0.")).collect();
    Config::load(preset, &overrides).unwrap().zeta().unwrap().clone()
}

/// Runs `test` on each shape.
pub fn for_each_shape(test: impl Fn(&Sizes, &mut ChaCha8Rng)) {
    for (seed, shape) in SHAPES.into_iter().enumerate() {
        println!("shape {seed}");
        test(
            &Sizes::new(&tiny_with(shape), Variant::Learning),
            &mut ChaCha8Rng::seed_from_u64(seed as u64),
        );
    }
}

/// Numbers of any integer type as lanes.
pub fn lanes<T: TryInto<i64>>(values: impl IntoIterator<Item = T>) -> Vec<i64> {
    values.into_iter().map(|value| value.try_into().ok().expect("a lane's value")).collect()
}

pub fn random_bytes(rng: &mut ChaCha8Rng, count: usize, below: usize) -> Vec<u8> {
    (0..count).map(|_| rng.random_range(0..below) as u8).collect()
}

pub fn random_window(sizes: &Sizes, rng: &mut ChaCha8Rng) -> Vec<i16> {
    let range = element_range(&sizes.config.image, sizes.level);
    (0..sizes.level.elements()).map(|_| rng.random_range(range.clone())).collect()
}

/// A model column memory with no room left.
pub fn full_columns(sizes: &Sizes, rng: &mut ChaCha8Rng) -> ColumnMemory {
    let mut memory = ColumnMemory::new(&sizes.config.image, sizes.level);
    for _ in 0..sizes.level.columns.capacity {
        memory.push(random_window(sizes, rng).into_iter().map(|element| (element.into(), 0)));
    }
    memory
}

pub struct Bench(Simulator);

impl Bench {
    pub fn new(sizes: &Sizes, block: Block) -> Bench {
        Bench::of(&block.build(sizes).unwrap())
    }

    /// Powers up with random contents, and resets.
    pub fn of(module: &Arc<Module>) -> Bench {
        let mut simulator = Simulator::new(module).unwrap();
        simulator.randomize(7);
        simulator.tick();
        simulator.set(simulator.port(RESET).unwrap(), 1);
        Bench(simulator)
    }

    fn port(&self, name: String) -> PortId {
        self.0.port(&name).unwrap_or_else(|| panic!("no port {name}"))
    }

    pub fn set(&mut self, input: &str, value: usize) -> &mut Bench {
        self.0.set(self.port(format!("{input}_i")), value as u64);
        self
    }

    pub fn set_lanes(&mut self, input: &str, values: &[i64]) -> &mut Bench {
        self.0.set_lanes(self.port(format!("{input}_i")), values);
        self
    }

    pub fn get_lanes(&mut self, output: &str) -> Vec<i64> {
        self.0.eval();
        self.0.get_lanes(self.port(format!("{output}_o")))
    }

    pub fn get(&mut self, output: &str) -> usize {
        self.get_lanes(output)[0] as usize
    }

    pub fn cycle(&self) -> usize {
        self.0.cycle() as usize
    }

    pub fn tick(&mut self) -> &mut Bench {
        self.0.tick();
        self
    }

    /// Holds an input at 1 for a cycle.
    pub fn pulse(&mut self, input: &str) -> &mut Bench {
        self.set(input, 1).tick().set(input, 0)
    }

    /// Cycles until an output has this value.
    pub fn wait_for(&mut self, output: &str, value: usize) -> usize {
        let start = self.cycle();
        while self.get(output) != value {
            assert!(self.tick().cycle() < start + 100_000, "{output} never becomes {value}");
        }
        self.cycle() - start
    }

    /// Offers an item on a stream until it is taken, and gives the cycle in which it was.
    pub fn send(&mut self, stream: &str) -> usize {
        let valid = format!("{stream}_valid");
        self.set(&valid, 1).wait_for(&format!("{stream}_ready"), 1);
        self.pulse(&valid).cycle() - 1
    }

    /// The first rows of a table of learned state, by the block's port for the host.
    pub fn read_table(&mut self, table: &str, rows: usize) -> Vec<i64> {
        let port = |signal| format!("host_{table}_{signal}");
        (0..rows)
            .flat_map(|row| {
                self.set(&port("row"), row).pulse(&port("read")).get_lanes(&port("rdata"))
            })
            .collect()
    }

    pub fn write_table(&mut self, table: &str, fields: usize, values: &[i64]) {
        let port = |signal| format!("host_{table}_{signal}");
        for (row, values) in values.chunks(fields).enumerate() {
            self.set(&port("row"), row).set_lanes(&port("wdata"), values).pulse(&port("write"));
        }
    }

    pub fn write_count(&mut self, table: &str, count: usize) {
        self.set(&format!("host_{table}_wdata"), count).pulse(&format!("host_{table}_write"));
    }
}
