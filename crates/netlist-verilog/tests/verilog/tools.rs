//! Runs one design in every tool, on the same random inputs.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use netlist::{Builder, CLOCK, Design, Direction, RESET, Ty};
use netlist_sim::Simulator;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use verilator_sys::{Model, Options, PowerUp, Source};

/// The value of each port in one cycle, before its clock edge.
struct Cycle {
    in_reset: bool,
    ports: Vec<Vec<u64>>,
}

/// A design and its Verilog, in a folder that stays for reading if a check fails.
pub struct Bench {
    design: Design,
    top: String,
    sources: Vec<Source>,
    dir: PathBuf,
}

/// Random bits of one lane, with the ends of both ranges and small numbers favoured.
pub fn corner(rng: &mut ChaCha8Rng, ty: Ty) -> u64 {
    let (any, half) = (rng.random::<u64>(), ty.mask() >> 1);
    let choices = [0, 1, u64::MAX, half, half + 1, any % 8, any % 70, any, any, any, any];
    choices.choose(rng).unwrap() & ty.mask()
}

fn random_lanes(rng: &mut ChaCha8Rng, ty: Ty) -> Vec<u64> {
    let mut words = vec![0; ty.bits().div_ceil(64)];
    for lane in 0..ty.lanes {
        let value = corner(rng, ty);
        for bit in 0..ty.width as usize {
            let at = lane * ty.width as usize + bit;
            words[at / 64] |= (value >> bit & 1) << (at % 64);
        }
    }
    words
}

impl Bench {
    pub fn new(m: Builder) -> Bench {
        let design = Design::new("t", m.finish().unwrap()).unwrap();
        let top = design.full_name(design.top());
        let root = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let dir = tempfile::TempDir::with_prefix_in(&top, root).unwrap().keep();
        let files = netlist_verilog::emit(&design).unwrap();
        files.iter().for_each(|file| fs::write(dir.join(&file.name), &file.text).unwrap());
        let sources = files.into_iter().map(|file| Source::new(file.name, file.text)).collect();
        Bench { design, top, sources, dir }
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Lints, then compares every output from cycle `settled` on, when no state is unknown.
    pub fn check(&self, settled: usize, cycles: usize) {
        if let Err(error) = verilator_sys::lint(&self.sources, &self.top, &Options::default()) {
            panic!("{error}");
        }
        let run = self.simulate(settled, cycles);
        self.check_verilator(&run, settled);
        self.write_testbench(&run, settled);
        self.check_icarus(&["-Wall"], &self.files());
        // What Yosys made of the Verilog must behave the same too.
        self.yosys("proc; opt_clean; check -assert; write_verilog -noattr elaborated.v");
        self.check_icarus(&[], &["elaborated.v"]);
    }

    fn files(&self) -> Vec<&str> {
        self.sources.iter().map(|source| source.name.as_str()).collect()
    }

    /// Runs a tool, which must succeed and print nothing.
    fn run(&self, command: &mut Command) {
        let output = command.current_dir(&self.dir).output().expect("run scripts/setup.sh");
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let start: Vec<&str> = printed.lines().take(20).collect();
        assert!(output.status.success() && start.is_empty(), "{command:?}\n{}", start.join("\n"));
    }

    /// Gives Yosys's statistics after `script`.
    pub fn yosys(&self, script: &str) -> String {
        let script = format!("hierarchy -check -top {}; {script}; tee -q -o stat stat", self.top);
        self.run(Command::new("yosys").args(["-q", "-p", &script]).args(self.files()));
        fs::read_to_string(self.dir.join("stat")).unwrap()
    }

    fn simulate(&self, settled: usize, cycles: usize) -> Vec<Cycle> {
        let top = self.design.top();
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut simulator = Simulator::new(top).unwrap();
        let cycle = |number| {
            // A second reset shows which registers keep running through it.
            let in_reset = number == 0 || number == (settled + cycles) / 2;
            if let Some(reset) = simulator.port(RESET) {
                simulator.set(reset, u64::from(!in_reset));
            }
            let mut ports: Vec<_> =
                top.ports.iter().map(|port| random_lanes(&mut rng, top[port.signal].ty)).collect();
            for direction in [Direction::Input, Direction::Output] {
                for (port, words) in top.ports.iter().zip(&mut ports) {
                    let id = simulator.port(&port.name).unwrap();
                    match direction {
                        _ if port.direction != direction => {}
                        Direction::Input => simulator.set_words(id, words),
                        Direction::Output => simulator.get_words(id, words),
                    }
                }
                simulator.eval();
            }
            simulator.tick();
            Cycle { in_reset, ports }
        };
        (0..cycles).map(cycle).collect()
    }

    fn check_verilator(&self, run: &[Cycle], settled: usize) {
        let top = self.design.top();
        let settings = netlist_verilog::verilator_settings(&self.design);
        let sources = [&self.sources[..], &[Source::new(settings.name, settings.text)]].concat();
        let model = Model::build(&sources, &self.top, &Options::default()).unwrap();
        let mut instance = model.instance_with(PowerUp::Random(1)).unwrap();
        assert_eq!(model.port(CLOCK).is_ok(), top.needs_clock());
        assert_eq!(model.port(RESET).is_ok(), top.needs_reset());
        let ids: Vec<_> = top.ports.iter().map(|port| model.port(&port.name).unwrap()).collect();
        for (number, cycle) in run.iter().enumerate() {
            let ports = || top.ports.iter().zip(&ids).zip(&cycle.ports);
            if let Ok(reset) = model.port(RESET) {
                instance.set(reset, u64::from(!cycle.in_reset));
            }
            for ((_, &id), words) in ports().filter(|((p, _), _)| p.direction == Direction::Input) {
                instance.set_words(id, words);
            }
            instance.eval().unwrap();
            for ((port, &id), expected) in ports().filter(|_| number >= settled) {
                let mut found = vec![0; expected.len()];
                instance.get_words(id, &mut found);
                assert_eq!(&found, expected, "Verilator: {} in cycle {number}", port.name);
            }
            if let Ok(clock) = model.port(CLOCK) {
                instance.tick(clock).unwrap();
            }
        }
    }

    fn write_testbench(&self, run: &[Cycle], settled: usize) {
        let top = self.design.top();
        let mut pins: Vec<&str> = top.ports.iter().map(|port| port.name.as_str()).collect();
        pins.extend(top.needs_clock().then_some(CLOCK));
        pins.extend(top.needs_reset().then_some(RESET));
        let pins: Vec<String> = pins.iter().map(|name| format!(".{name}({name})")).collect();
        let (mut text, mut drive, mut compare) = (String::new(), String::new(), String::new());
        for (number, port) in top.ports.iter().enumerate() {
            let (name, bits) = (&port.name, top[port.signal].ty.bits());
            let kind = if port.direction == Direction::Input { "reg" } else { "wire" };
            let range = format!("[{}:0]", bits - 1);
            writeln!(text, "{kind} {range} {name}; reg {range} {name}_at [0:{}];", run.len())
                .unwrap();
            for (at, cycle) in run.iter().enumerate() {
                let words = cycle.ports[number].iter().rev().map(|word| format!("64'h{word:x}"));
                let words = words.collect::<Vec<_>>().join(", ");
                writeln!(text, "initial {name}_at[{at}] = {{{words}}};").unwrap();
            }
            match port.direction {
                Direction::Input => writeln!(drive, "{name} = {name}_at[n];"),
                Direction::Output => writeln!(
                    compare,
                    "if ({name} !== {name}_at[n]) $display(\"{name} is %h in cycle %0d\", {name}, n);"
                ),
            }
            .unwrap();
        }
        let resets: String = run.iter().rev().map(|c| if c.in_reset { '0' } else { '1' }).collect();
        let (cycles, top, pins) = (run.len(), &self.top, pins.join(", "));
        let bench = format!(
            "module bench; integer n; reg {CLOCK} = 0, {RESET};
             wire [{cycles}-1:0] running = {cycles}'b{resets};
             {text} {top} dut({pins});
             initial for (n = 0; n < {cycles}; n = n + 1) begin
               #1 {CLOCK} = 0; {RESET} = running[n]; {drive}
               #1 if (n >= {settled}) begin {compare} end
               {CLOCK} = 1;
             end endmodule"
        );
        fs::write(self.dir.join("bench.v"), bench).unwrap();
    }

    fn check_icarus(&self, flags: &[&str], files: &[&str]) {
        self.run(Command::new("iverilog").arg("-g2005").args(flags).args(files).arg("bench.v"));
        self.run(Command::new("vvp").arg("a.out"));
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the Verilog is in {}", self.dir.display());
        } else {
            fs::remove_dir_all(&self.dir).unwrap();
        }
    }
}
