//! Ports, power-up noise, waveforms, coverage and activity.

use std::fs::File;
use std::io::{self, BufReader, Write};

use netlist::{Builder, MemoryRole, MemoryShape, RESET, Ty, WritePort};
use netlist_sim::{MemoryActivity, Simulator};
use vcd::Command;

/// Two copies of a counter that starts on its lane of `go`, and a RAM that `go` writes or reads.
fn design() -> Simulator {
    let m = Builder::new("counter", "Counts once it is started.");
    let go = m.input("go", Ty::BIT);
    let count = m.register_reset("count", Ty::unsigned(4), 0);
    let (_, [idle, busy, _]) = m.fsm("state", ["idle", "busy", "never"]);
    idle.run(|| _ = m.when(go, || busy.enter()));
    busy.run(|| count.set(count + 1));
    m.cover("two", count.is(2));
    m.cover("nine", count.is(9));
    m.output("count", count);
    let counter = m.finish().unwrap();

    let m = Builder::new("top", "Two counters and a RAM.");
    let go = m.input("go", Ty::BIT.lanes(2));
    m.output("counts", m.instances("row", counter, 2).connect("go", go).output("count"));
    let data = m.input("data", Ty::signed(13).lanes(7));
    let (row, role) = (data.ty(), MemoryRole::Buffer);
    let shape = MemoryShape { name: "ram", doc: "", role, depth: 3, banks: 2, row };
    let port = WritePort { enable: go, address: m.input("address", Ty::index(3)), data };
    m.output("word", m.ram(shape, port, m.bit(true)));
    m.output("echo", data);
    Simulator::new(&m.finish().unwrap()).unwrap()
}

fn drive(sim: &mut Simulator, name: &str, value: u64, cycles: usize) {
    sim.set(sim.port(name).unwrap(), value);
    (0..cycles).for_each(|_| sim.tick());
}

fn lanes(sim: &Simulator, name: &str) -> Vec<i64> {
    sim.get_lanes(sim.port(name).unwrap())
}

/// A cycle of reset, one that starts counter 1, and four in which it counts.
fn run(sim: &mut Simulator) {
    drive(sim, RESET, 0, 1);
    drive(sim, RESET, 1, 0);
    drive(sim, "go_i", 0b10, 1);
    drive(sim, "go_i", 0, 4);
}

#[test]
fn ports_are_packed_with_lane_0_lowest() {
    let mut sim = design();
    let (data, echo) = (sim.port("data_i").unwrap(), sim.port("echo_o").unwrap());
    assert_eq!(sim.ports()[data.0].bits, 91);
    sim.set_lanes(data, &[1, 0, 0, 0, -1]);
    sim.eval();
    let mut words = [7; 3];
    sim.get_words(echo, &mut words);
    assert_eq!(words, [0xfff << 52 | 1, 1, 0]);
    sim.set_words(data, &[0, u64::MAX, u64::MAX]);
    sim.eval();
    assert_eq!(sim.get_lanes(echo), [0, 0, 0, 0, -4096, -1, -1]);
    sim.set(data, 5);
    sim.eval();
    assert_eq!((sim.get(echo), sim.get_lanes(echo)[6], sim.cycle()), (5, 0, 0));
    assert_eq!(sim.port("data"), None);
}

#[test]
fn noise_follows_the_seed_and_reset_clears_only_what_it_should() {
    let noise = |seed| {
        let mut sim = design();
        sim.randomize(seed);
        sim.tick();
        assert_eq!(lanes(&sim, "counts_o"), [0, 0]);
        lanes(&sim, "word_o")
    };
    assert_eq!(noise(1), noise(1));
    assert_ne!(noise(1), noise(2));
}

#[test]
fn a_fork_goes_its_own_way_on_another_thread() {
    let mut sim = design();
    run(&mut sim);
    let mut fork = sim.fork();
    let fork = std::thread::spawn(move || {
        fork.tick();
        fork
    });
    assert_eq!(lanes(&fork.join().unwrap(), "counts_o"), [0, 5]);
    assert_eq!(lanes(&sim, "counts_o"), [0, 4]);
}

#[test]
fn a_waveform_shows_each_copy_from_start_to_stop() {
    let (mut sim, file) = (design(), tempfile::NamedTempFile::new().unwrap());
    run(&mut sim);
    sim.start_waveform(file.reopen().unwrap()).unwrap();
    drive(&mut sim, "go_i", 0, 2);
    sim.stop_waveform().unwrap();
    sim.tick();

    let mut parser = vcd::Parser::new(BufReader::new(File::open(file.path()).unwrap()));
    let header = parser.parse_header().unwrap();
    let count = header.find_var(&["top", "row[1]", "count_q"]).unwrap().code;
    let (mut time, mut changes) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            Command::Timestamp(now) => time = now,
            Command::ChangeVector(code, bits) if code == count => {
                changes.push(format!("{time}:{bits}"))
            }
            _ => {}
        }
    }
    assert_eq!(changes, ["60:0100", "70:0101", "80:0110"]);
}

#[test]
fn a_failed_waveform_is_reported() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut sim = design();
    sim.start_waveform(Full).unwrap();
    run(&mut sim);
    assert!(sim.stop_waveform().is_err());
}

#[test]
fn coverage_counts_edges_outside_reset() {
    let mut sim = design();
    assert_eq!(sim.coverage(), None);
    sim.start_coverage().unwrap();
    run(&mut sim);
    let mut coverage = sim.coverage().unwrap();
    assert_eq!((coverage.states["row.state_q.idle"], coverage.states["row.state_q.busy"]), (5, 4));
    assert_eq!(coverage.missed().collect::<Vec<_>>(), ["row.state_q.never", "row.nine"]);
    coverage.merge(&coverage.clone());
    assert_eq!(coverage.covers["row.two"], 2);
}

#[test]
fn activity_counts_toggles_and_accesses() {
    let mut sim = design();
    sim.start_activity().unwrap();
    run(&mut sim);
    let activity = sim.activity().unwrap();
    let count = activity.signals.iter().find(|signal| signal.name.as_deref() == Some("count_q"));
    // 0, 1, 2, 3 flips one bit, then two, then one.
    assert_eq!(count.map(|count| (count.instance.as_str(), count.toggles)), Some(("row", 4)));
    let ram = MemoryActivity { name: "ram".to_owned(), reads: 5, writes: 1, rows_written: 1 };
    assert_eq!((activity.cycles, &activity.memories[..]), (6, &[ram][..]));
}
