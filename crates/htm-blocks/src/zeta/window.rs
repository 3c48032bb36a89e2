//! Moves a window over each image and filters it.
//!
//! Ports: stream `frame` in, which is taken with its last window; the mode (`dense`,
//! `learning_top`, `start`, `epoch`); stream `window` out (`elements`, `first`, `tag`).
//! Latency: [`LATENCY`] cycles; one window a cycle.

use std::sync::Arc;

use anyhow::Result;
use htm_config::Filter;
use netlist::{Builder, Handshake, Module, Signal, Ty};

use super::Sizes;
use crate::parts::numbers::any_of;

/// Pipeline stages: pick the rows, pick the columns, filter.
pub const LATENCY: usize = 3;

/// The (dy, dx) by which training moves one image after another.
const MOVES: [(i64, i64); 5] = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)];

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (image, window) = (sizes.config.image, sizes.level.window);
    let m = Builder::new(
        "window",
        &format!(
            "Moves a {0}x{0} window over each image in raster order, and filters it.\n\
             One window a cycle, {LATENCY} cycles each.",
            window.size
        ),
    );
    let frame = m.stream_in("frame");
    let pixels = m.input("frame_pixels", sizes.pixels());
    let tag = m.input("frame_tag", sizes.tag());
    let dense = sizes.learning_input(&m, "mode_dense", "step by one pixel");
    let out = m.stream_out("window");

    // A stage loads when it is empty or its content moves on.
    let full = ["rows", "patch", "elements"]
        .map(|stage| m.register_reset(&format!("{stage}_valid"), Ty::BIT, 0));
    let elements_free = (!full[2] | out.ready).named("elements_free");
    let patch_free = (!full[1] | elements_free).named("patch_free");
    let rows_free = (!full[0] | patch_free).named("rows_free");
    m.when(rows_free, || full[0].set(frame.valid));
    m.when(patch_free, || full[1].set(full[0]));
    m.when(elements_free, || full[2].set(full[1]));
    let step = (frame.valid & rows_free).named("step");
    let (to_patch, to_elements) = (full[0] & patch_free, full[1] & elements_free);
    let (to_patch, to_elements) = (to_patch.named("to_patch"), to_elements.named("to_elements"));

    // Moves reach one pixel further out than the padding does.
    let margin = usize::from(sizes.learns && sizes.config.top.translate);
    let (x, last_x) = position(sizes, "x", image.width, step, dense);
    let (y, last_y) = position(sizes, "y", image.height, step & last_x, dense);
    frame.ready.drive(rows_free & last_x & last_y);
    let (top, left) = if margin == 1 { moved(sizes, frame, y, x) } else { (y, x) };

    let (size, border) = (window.size, window.pad + margin);
    let tall = pixels.pad(border * image.width, border * image.width).named("padded_image");
    let rows = tall.select_run(top, image.width, size * image.width).sampled("rows", step);
    let wide = rows
        .transpose(size)
        .named("columns")
        .pad(border * size, border * size)
        .named("padded_columns");
    let patch = (wide.select_run(left.sampled("left", step), size, size * size))
        .sampled("patch", to_patch)
        .doc("column by column");
    let elements = match sizes.level.filter {
        Filter::None => patch.transpose(size),
        Filter::Sobel => sobel(patch, size),
    };

    let carried = |name: &str, value: Signal<'_>| {
        let stages = [("rows", step), ("patch", to_patch), ("elements", to_elements)];
        let value = stages
            .iter()
            .fold(value, |value, (stage, load)| value.sampled(&format!("{stage}_{name}"), *load));
        m.output(&format!("window_{name}"), value);
    };
    out.valid.drive(full[2]);
    m.output("window_elements", elements.sampled("elements", to_elements));
    carried("first", x.is(0) & y.is(0));
    carried("tag", tag);
    m.output("busy", any_of(&full));
    m.finish()
}

/// The window's offset along one side of the padded image, and whether it is the last.
fn position<'m>(
    sizes: &Sizes,
    name: &str,
    extent: usize,
    step: Signal<'m>,
    dense: Signal<'m>,
) -> (Signal<'m>, Signal<'m>) {
    let (m, window) = (step.builder(), sizes.level.window);
    let last_dense = window.scan_positions(extent) - 1;
    let last_sparse = (window.positions(extent) - 1) * window.stride;
    // There is room for a move of the image.
    let ty = Ty::up_to(last_dense + 2);
    let offset = m.register_reset(name, ty, 0);
    let last = offset
        .is(dense.mux(m.constant(ty, last_dense), last_sparse))
        .named(&format!("last_{name}"));
    let stride = dense.mux(m.constant(ty, 1), window.stride.min(last_dense + 1));
    m.when(step, || offset.set((!last).mux(offset + stride, 0)));
    (offset, last)
}

/// The offsets within the margin, moved in turn for each image that trains the top node.
fn moved<'m>(
    sizes: &Sizes,
    frame: Handshake<'m>,
    y: Signal<'m>,
    x: Signal<'m>,
) -> (Signal<'m>, Signal<'m>) {
    let m = y.builder();
    let learning_top = m.input("mode_learning_top", Ty::BIT);
    let start = m.input("mode_start", Ty::BIT).doc("a phase begins");
    let epoch = m.input("mode_epoch", sizes.epoch());
    let turn =
        m.register_reset("turn", Ty::index(MOVES.len()), 0).doc("which move this image gets");
    let top = &sizes.config.top;
    let moved_epochs = top.epochs.saturating_sub(top.unmoved_epochs);
    let first_turn = |epoch| if epoch < moved_epochs { (epoch % MOVES.len()) as i64 } else { 0 };
    let first_turns = (0..top.epochs).map(first_turn);
    let mut moving = learning_top;
    if top.unmoved_epochs > 0 {
        moving = moving & epoch.at_most(moved_epochs as i128 - 1);
    }
    m.when(start, || {
        turn.set(m.constants(turn.ty(), first_turns).named("FIRST_TURN").lookup(epoch))
    })
    .or_when(frame.fire & moving, || turn.set(turn.is_not(MOVES.len() - 1).mux(turn + 1, 0)));
    let shifted = |offset: Signal<'m>, name: &str, moves: [i64; 5]| {
        let table = m.constants(Ty::unsigned(2), moves.map(|step| step + 1));
        (offset + table.lookup(turn).named(&format!("{name}_move")).resize(offset.width()))
            .named(name)
    };
    (shifted(y, "top", MOVES.map(|step| step.0)), shifted(x, "left", MOVES.map(|step| step.1)))
}

/// The horizontal and then the vertical gradients of a patch's inner pixels, in raster order.
fn sobel(patch: Signal<'_>, size: usize) -> Signal<'_> {
    let (inner, bits) = (size - 2, patch.width());
    let wide = patch.resize(bits + 3).as_signed().named("wide_patch");
    // The patch comes column by column, so a step down is 1 lane and a step right is `size`.
    let gradient = |name: &str, along: usize, across: usize| {
        let tap = |start: usize| wide.shuffle(start, &[(inner, across), (size, along)]);
        let smooth = tap(0) + tap(2 * across) + (tap(across) << 1).resize(wide.width());
        let smooth = smooth.named(&format!("{name}_smoothed"));
        let raster =
            if along == size { [(inner, size), (inner, 1)] } else { [(inner, 1), (inner, size)] };
        (smooth.shuffle(2, &raster) - smooth.shuffle(0, &raster)).named(name)
    };
    let gradients = patch
        .builder()
        .join(&[gradient("gx", size, 1), gradient("gy", 1, size)])
        .named("gradients");
    // Adding 3 to a negative number makes the shift round toward zero.
    let bias = gradients.bit(bits + 2).mux(patch.builder().constant(wide.ty().lanes(1), 3), 0);
    (gradients + bias).named("rounded") >> 2
}
