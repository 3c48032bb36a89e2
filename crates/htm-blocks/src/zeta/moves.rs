//! How training moves the windows: the zig-zags of a level, and the top node's translations.

use htm_config::Scan;
use netlist::{Signal, Ty};

use super::Sizes;

/// The (down, right) by which the top node's training moves one image after another.
const TRANSLATIONS: [(i64, i64); 5] = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)];

/// The move in force. Its offsets count from minus the margin.
#[derive(Clone, Copy)]
pub(super) struct Move<'m> {
    pub down: Signal<'m>,
    pub right: Signal<'m>,
    /// The image has no further move.
    pub is_last: Signal<'m>,
}

impl<'m> Move<'m> {
    /// The furthest that any move goes.
    pub fn margin(sizes: &Sizes) -> usize {
        if sizes.learns { sizes.config.reach() } else { 0 }
    }

    /// The pulses come with the last window of an image and of a move. While `scanning`, `level`
    /// learns.
    pub fn new(
        sizes: &Sizes,
        image_done: Signal<'m>,
        move_done: Signal<'m>,
        scanning: Signal<'m>,
        level: Signal<'m>,
    ) -> Move<'m> {
        let (m, margin) = (level.builder(), Move::margin(sizes));
        let still = m.constant(Ty::up_to(2 * margin), margin);
        let mut moved = Move { down: still, right: still, is_last: m.bit(true) };
        if margin == 0 {
            return moved;
        }
        let start = m.input("mode_start", Ty::BIT).doc("a phase begins");
        let reaches: Vec<_> = (sizes.config.levels.iter())
            .map(|level| if level.scan == Scan::Zigzag { level.scan_reach as i64 } else { 0 })
            .collect();
        let zigzags = reaches.iter().any(|&reach| reach > 0);
        if zigzags {
            let reach = m.constants(still.ty(), reaches).named("REACH").lookup(level);
            moved = zigzag(still, scanning.mux(reach, 0).named("reach"), start, move_done);
        }
        if sizes.config.top.translate {
            let learning_top = m.input("mode_learning_top", Ty::BIT);
            let turn = translation(sizes, learning_top, start, image_done);
            let translated = |name: &str, steps: [i64; 5], zigzag| {
                let table = m.constants(still.ty(), steps.map(|step| step + margin as i64));
                let offset = table.lookup(turn).named(name);
                if zigzags { learning_top.mux(offset, zigzag) } else { offset }
            };
            moved.down = translated("top_move", TRANSLATIONS.map(|step| step.0), moved.down);
            moved.right = translated("left_move", TRANSLATIONS.map(|step| step.1), moved.right);
        }
        moved
    }
}

/// The horizontal zig-zag, and for the TAM the vertical one too. A `reach` of 0 stays `still`.
fn zigzag<'m>(
    still: Signal<'m>,
    reach: Signal<'m>,
    start: Signal<'m>,
    step: Signal<'m>,
) -> Move<'m> {
    let m = still.builder();
    let both = m.input("mode_learning_tam", Ty::BIT) & reach.is_not(0);
    let (low, high) = ((still - reach).named("nearest"), (still + reach).named("furthest"));
    let centred =
        |name| m.register_reset(name, still.ty(), still.as_constant().unwrap_or(0) as u64);
    let (along, across) = (centred("along"), centred("across"));
    let backward = m.register_reset("backward", Ty::BIT, 0);
    let vertical = m.register_reset("vertical", Ty::BIT, 0);

    let line_ends = along.is(backward.mux(low, high)).named("line_ends");
    let ends = (line_ends & across.is(high)).named("zigzag_ends");
    m.when(start | (step & ends), || {
        along.set(low);
        across.set(low);
        backward.set(0);
        vertical.set(!start & both & !vertical);
    })
    .or_when(step & line_ends, || {
        across.set(across + 1);
        backward.set(!backward);
    })
    .or_when(step, || along.set(backward.mux(along - 1, along + 1)));
    Move {
        down: vertical.mux(along, across),
        right: vertical.mux(across, along),
        is_last: (ends & (vertical | !both)).named("last_move"),
    }
}

/// Which of the translations an image gets.
fn translation<'m>(
    sizes: &Sizes,
    learning_top: Signal<'m>,
    start: Signal<'m>,
    image_done: Signal<'m>,
) -> Signal<'m> {
    let (m, top, turns) = (start.builder(), &sizes.config.top, TRANSLATIONS.len());
    let epoch = m.input("mode_epoch", sizes.epoch());
    let turn = m.register_reset("turn", Ty::index(turns), 0).doc("which move this image gets");
    let moved_epochs = top.epochs.saturating_sub(top.unmoved_epochs);
    let first_turn = |epoch| if epoch < moved_epochs { (epoch % turns) as i64 } else { 0 };
    let first_turns = m.constants(turn.ty(), (0..top.epochs).map(first_turn)).named("FIRST_TURN");
    let mut moving = learning_top;
    if top.unmoved_epochs > 0 {
        moving = moving & epoch.at_most(moved_epochs as i128 - 1);
    }
    m.when(start, || turn.set(first_turns.lookup(epoch)))
        .or_when(image_done & moving, || turn.set(turn.is_not(turns - 1).mux(turn + 1, 0)));
    turn
}
