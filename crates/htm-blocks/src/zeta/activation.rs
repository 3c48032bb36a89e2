//! The activations of the top columns, and the steps by which they move the weights.
//!
//! An energy becomes an activation that halves every four steps above the least. A linear top's
//! activations come ready.

use htm_config::TopKind;
use netlist::{Signal, Ty};

use super::Sizes;
use super::top_sizes::ACTIVATION_BITS;
use crate::parts::numbers::{capped, divided};

/// 255 times 2^(-n/4).
const QUARTER_OCTAVES: [i64; 4] = [255, 214, 180, 152];
/// From this many steps on, an activation is 0.
const SILENT_STEPS: usize = 32;

/// Cycles from reading a word of the buffer to its activations.
pub(super) fn latency(sizes: &Sizes) -> usize {
    if sizes.is_linear() { 2 } else { 4 }
}

/// Declares the buffer's inputs, and gives the activations. `used` comes with the buffer's word.
pub(super) fn activations<'m>(sizes: &Sizes, used: Signal<'m>) -> Signal<'m> {
    let m = used.builder();
    if sizes.is_linear() {
        return m.input("matched_activations", sizes.activations()).staged("activations");
    }
    let energies = m.input("matched_energies", sizes.energy().lanes(used.lanes()));
    let least = m.input("matched_least", sizes.energy());
    let energy_step = sizes.config.top.energy_step as usize;
    let silent = (SILENT_STEPS * energy_step) as u64;
    let excess =
        used.mux(capped((energies - least).named("above_least"), silent), silent).staged("excess");
    let steps = divided(excess, energy_step, Ty::up_to(SILENT_STEPS).width).staged("excess_steps");
    let decay = (0..SILENT_STEPS).map(|step| QUARTER_OCTAVES[step % 4] >> (step / 4));
    m.constants(Ty::unsigned(ACTIVATION_BITS), decay)
        .named("DECAY")
        .lookup(steps)
        .staged("activations")
}

/// The first epoch's steps, which are the widest.
pub(super) fn steps_type(sizes: &Sizes) -> Ty {
    let (top, activations) = (&sizes.config.top, sizes.activations());
    activations.with_width(activations.width + top.step_halvings - top.rate_shift)
}

/// How far this epoch moves each column's weights.
pub(super) fn weight_steps<'m>(sizes: &Sizes, activations: Signal<'m>) -> Signal<'m> {
    let (m, top) = (activations.builder(), &sizes.config.top);
    let halvings = (0..top.epochs).map(|epoch| match top.kind {
        TopKind::Linear => epoch * (top.step_halvings as usize + 1) / top.epochs,
        _ => (epoch / top.epochs_per_shift).min(ACTIVATION_BITS as usize),
    });
    let halvings = m.constants(Ty::up_to(ACTIVATION_BITS as usize), halvings.map(|n| n as i64));
    let shift =
        halvings.named("HALVINGS").lookup(m.input("mode_epoch", sizes.epoch())).staged("halvings");
    ((activations << top.step_halvings) >> top.rate_shift).shift_right(shift).named("steps")
}
