//! Runs the simulator beside a plain evaluator.

pub mod random;
mod reference;

use std::sync::Arc;

use netlist::{Direction, Module, RESET};
use netlist_sim::{PortId, Simulator};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use reference::Reference;

/// Compares every output before and after each clock edge, under random inputs that often hold
/// still, so that logic is skipped.
pub fn assert_matches_reference(module: &Arc<Module>, seed: u64, cycles: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut sim, mut reference) = (Simulator::new(module).unwrap(), Reference::new(module));
    let reset = sim.port(RESET).unwrap();
    let compare = |sim: &Simulator, reference: &mut Reference| {
        for (number, port) in module.ports.iter().enumerate() {
            let mask = module[port.signal].ty.mask();
            let lanes: Vec<_> =
                sim.get_lanes(PortId(number)).iter().map(|&lane| lane as u64 & mask).collect();
            let (name, cycle) = (&port.name, sim.cycle());
            assert_eq!(
                lanes,
                reference.value(0, port.signal),
                "{name}, cycle {cycle}, seed {seed}"
            );
        }
    };
    for _ in 0..cycles {
        reference.running = !rng.random_ratio(1, 16);
        sim.set(reset, reference.running.into());
        let restlessness = rng.random_range(0..=3);
        for (number, port) in module.ports.iter().enumerate() {
            if port.direction == Direction::Input && rng.random_ratio(restlessness, 3) {
                let ty = module[port.signal].ty;
                let lanes: Vec<_> =
                    (0..ty.lanes).map(|_| random::random_bits(&mut rng, ty)).collect();
                sim.set_lanes(
                    PortId(number),
                    &lanes.iter().map(|&bits| bits as i64).collect::<Vec<_>>(),
                );
                reference.set(number, lanes);
            }
        }
        if rng.random() {
            sim.eval();
            compare(&sim, &mut reference);
        }
        sim.tick();
        reference.tick();
        compare(&sim, &mut reference);
    }
}
