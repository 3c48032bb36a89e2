use anyhow::Result;
use htm_budget::{Energy, Options, Target, Tech};
use netlist::{Builder, Design, MemoryRole, MemoryShape, Ty, WritePort};
use netlist_sim::Simulator;

const CYCLES: u64 = 1000;

/// A byte that inverts itself, and a 1024x64 RAM that is read, in each cycle while `busy`.
fn energy(tech: &Tech, busy: u64) -> Result<Energy> {
    let m = Builder::new("load", "");
    let (enable, row) = (m.input("busy", Ty::BIT), Ty::unsigned(64));
    let byte = m.register("byte", Ty::unsigned(8));
    m.when(enable, || byte.set(!byte));
    let shape =
        MemoryShape { name: "ram", doc: "", role: MemoryRole::State, depth: 1024, banks: 1, row };
    let port =
        WritePort { enable: m.bit(false), address: byte.resize(10), data: m.input("data", row) };
    m.output("word", m.ram(shape, port, enable));
    let design = Design::new("test", m.finish()?)?;

    let mut simulator = Simulator::new(design.top())?;
    simulator.set(simulator.port("busy_i").unwrap(), busy);
    simulator.start_activity()?;
    (0..CYCLES).for_each(|_| simulator.tick());
    let activity = simulator.activity().unwrap();
    Energy::new(&design, tech, &Options::default(), activity, CYCLES as usize)
}

#[test]
fn a_cycle_costs_what_the_library_says() -> Result<()> {
    let tech = Tech::load("sg13g2")?;
    let Target::Cells(cells) = &tech.target else { panic!("not cells") };
    let sram = cells.macros.iter().find(|sram| (sram.words, sram.bits) == (1024, 64)).unwrap();
    let (power, busy, idle) = (tech.power()?, energy(&tech, 1)?, energy(&tech, 0)?);
    for (found, expected) in [
        (busy.memories_pj, sram.read_pj),
        (busy.flip_flops_pj, 8.0 * power.flip_flop_toggle_pj),
        (busy.clock_pj, 8.0 * power.flip_flop_clock_pj),
        (idle.clock_pj, busy.clock_pj),
        // Nanowatts for 10 ns.
        (idle.leakage_pj, sram.leakage_nw * 1e-5),
    ] {
        assert!((found / expected - 1.0).abs() < 0.02, "{found} for {expected}");
    }
    assert!(busy.gates_pj > 0.0);
    assert_eq!((idle.gates_pj, idle.flip_flops_pj, idle.memories_pj), (0.0, 0.0, sram.idle_pj));
    Ok(())
}
