//! Gives every net but the clock a tree of buffers, where its fan-out calls for one.
//!
//! Nets are taken from the ends of the paths backwards, so each load knows how many cells lie
//! behind it. The loads with the fewest go deepest into the tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use netlist::CLOCK;

use crate::flat::{FIRST_SIGNAL, Flat, Net, Pin, Placed};
use crate::library::{CellKind, Library};

/// The most loads on a buffer, a flip-flop or an input.
pub const MAX_FANOUT: usize = 8;
/// The most loads on a macro, or on a gate, which the mapping takes in its weakest size.
const WEAK_FANOUT: usize = 4;

/// Adds the buffers at the end of `flat.cells`, each in the scope of its net's driver.
pub(crate) fn insert<'a>(flat: &mut Flat<'a>, library: &'a Library) {
    // Each output has a buffer of its own, and so a net of its own.
    for port in flat.ports.clone() {
        if !flat.pins[port].drives {
            flat.pins[port].net = add_buffer(flat, library, flat.pins[port].net, 0).1;
        }
    }
    let mut owner = vec![None; flat.pins.len()];
    for (index, placed) in flat.cells.iter().enumerate() {
        owner[placed.pins.clone()].fill(Some(index));
    }
    let (mut driver, mut loads) =
        (vec![None; flat.nets as usize], vec![vec![]; flat.nets as usize]);
    for (index, pin) in flat.pins.iter().enumerate() {
        if pin.drives {
            driver[pin.net as usize] = owner[index];
        } else {
            loads[pin.net as usize].push(index);
        }
    }
    let is_gate: Vec<_> = flat.cells.iter().map(|c| c.cell.kind == CellKind::Gate).collect();
    let gate = |cell: Option<usize>| cell.filter(|&cell| is_gate[cell]);
    let clock = flat.pins[flat.ports.clone()].iter().find(|pin| pin.name == CLOCK).map(|p| p.net);

    // A net is ready once the output of every gate that it feeds is done.
    let gates_fed = |pins: &Vec<usize>| pins.iter().filter_map(|&pin| gate(owner[pin])).count();
    let mut waiting: Vec<_> = loads.iter().map(gates_fed).collect();
    let mut outputs_left = vec![0; flat.cells.len()];
    driver.iter().flatten().for_each(|&cell| outputs_left[cell] += 1);
    let mut ready: Vec<_> = (0..waiting.len()).filter(|&net| waiting[net] == 0).collect();
    let mut cells_behind = vec![0; flat.cells.len()];
    while let Some(net) = ready.pop() {
        if (net as Net) < FIRST_SIGNAL || Some(net as Net) == clock {
            continue;
        }
        let source = driver[net].map(|cell| &flat.cells[cell]);
        let is_weak = source.is_some_and(|source| source.cell.kind != CellKind::FlipFlop);
        let (limit, scope) =
            (if is_weak { WEAK_FANOUT } else { MAX_FANOUT }, source.map(|s| s.scope));
        let depth = |pin: usize| gate(owner[pin]).map_or(0, |cell| cells_behind[cell]);
        let loads = loads[net].iter().map(|&pin| Reverse((depth(pin), pin))).collect();
        let deepest = grow_tree(flat, library, net as Net, loads, limit, scope.unwrap_or(0));
        let Some(cell) = gate(driver[net]) else { continue };
        cells_behind[cell] = cells_behind[cell].max(deepest + 1);
        outputs_left[cell] -= 1;
        let inputs = flat.pins[flat.cells[cell].pins.clone()].iter().filter(|pin| !pin.drives);
        for input in inputs.filter(|_| outputs_left[cell] == 0) {
            waiting[input.net as usize] -= 1;
            if waiting[input.net as usize] == 0 {
                ready.push(input.net as usize);
            }
        }
    }
}

/// Moves loads behind buffers until `net` has at most `limit`, and gives the most cells behind it.
fn grow_tree<'a>(
    flat: &mut Flat<'a>,
    library: &'a Library,
    net: Net,
    mut loads: BinaryHeap<Reverse<(usize, usize)>>,
    limit: usize,
    scope: usize,
) -> usize {
    while loads.len() > limit {
        let (input, output) = add_buffer(flat, library, net, scope);
        let mut deepest = 0;
        for Reverse((depth, pin)) in std::iter::from_fn(|| loads.pop()).take(MAX_FANOUT) {
            flat.pins[pin].net = output;
            deepest = depth;
        }
        loads.push(Reverse((deepest + 1, input)));
    }
    loads.into_iter().map(|Reverse((depth, _))| depth).max().unwrap_or(0)
}

/// Hangs a buffer on `net`, and gives its input pin and its output net.
fn add_buffer<'a>(
    flat: &mut Flat<'a>,
    library: &'a Library,
    net: Net,
    scope: usize,
) -> (usize, Net) {
    let (cell, input, output) = (library.buffer(), flat.pins.len(), flat.nets);
    flat.nets += 1;
    flat.pins.push(Pin { name: &cell.inputs[0], net, drives: false });
    flat.pins.push(Pin { name: &cell.outputs[0], net: output, drives: true });
    flat.cells.push(Placed { cell, scope, label: None, pins: input..input + 2 });
    (input, output)
}
