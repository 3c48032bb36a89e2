//! Moves a window over each image and filters it. With a node for each position, all the windows
//! are cut at once, from one view of the image.
//!
//! Ports: stream `frame` in, which is taken with its last window; the mode (`dense`, `level`,
//! `learning_tam`, `learning_top`, `start`, `epoch`); stream `window` out (`elements`, `first`,
//! `tag`), where `first` opens each move. Latency: [`LATENCY`] cycles; one window a cycle.

use std::sync::Arc;

use anyhow::Result;
use htm_config::{Filter, Scan};
use netlist::{Builder, Module, Signal, Ty};

use super::Sizes;
use super::moves::Move;
use crate::parts::numbers::any_of;

/// Pipeline stages: pick the rows, pick the columns, filter.
pub const LATENCY: usize = 3;

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (image, window) = (sizes.config.image, sizes.level.window);
    let (size, stride) = (window.size, window.stride);
    let doc = if sizes.is_per_position() {
        format!(
            "Cuts every {size}x{size} window of an image at once, and filters it, in {LATENCY} cycles."
        )
    } else {
        format!(
            "Moves a {size}x{size} window over each image in raster order, and filters it.\n\
             One window a cycle, {LATENCY} cycles each."
        )
    };
    let m = Builder::new("window", &doc);
    let frame = m.stream_in("frame");
    let pixels = m.input("frame_pixels", sizes.pixels());
    let tag = m.input("frame_tag", sizes.tag());
    let scanning = sizes.learning_input(&m, "mode_dense", "a level is learning");
    let level = if sizes.learns { sizes.level_input(&m) } else { m.bit(false) };
    let dense = scanning & level.is(0) & m.bit(sizes.level.scan == Scan::Raster);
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

    let (x, last_x) = position(sizes, "x", image.width, step, dense);
    let (y, last_y) = position(sizes, "y", image.height, step & last_x, dense);
    let moved = Move::new(sizes, frame.fire, step & last_x & last_y, scanning, level);
    frame.ready.drive(rows_free & last_x & last_y & moved.is_last);
    let top = (y + moved.down.resize(y.width())).named("top");
    let left = (x + moved.right.resize(x.width())).named("left");
    let left = if left.as_constant().is_some() { left } else { left.sampled("left", step) };

    let (down, across) = if sizes.is_per_position() { sizes.config.grid(0) } else { (1, 1) };
    let [height, width] = [down, across].map(|windows| (windows - 1) * stride + size);
    // Moves reach further out than the padding does.
    let border = window.pad + Move::margin(sizes);
    let tall = pixels.pad(border * image.width, border * image.width).named("padded_image");
    let rows = tall.select_run(top, image.width, height * image.width).sampled("rows", step);
    let wide = rows
        .transpose(height)
        .named("columns")
        .pad(border * height, border * height)
        .named("padded_columns");
    let view = (wide.select_run(left, height, width * height))
        .sampled("patch", to_patch)
        .doc("column by column");
    let patches =
        view.shuffle(0, &[(down, stride), (across, stride * height), (size, height), (size, 1)]);
    let elements = match sizes.level.filter {
        Filter::None => {
            patches.shuffle(0, &[(down * across, size * size), (size, 1), (size, size)])
        }
        Filter::Sobel => sobel(patches, size),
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
    // There is room for a move of the image.
    let room = 2 * Move::margin(sizes).max(1);
    if sizes.is_per_position() {
        return (m.constant(Ty::up_to(room), 0), m.bit(true));
    }
    let last_dense = window.scan_positions(extent) - 1;
    let last_sparse = (window.positions(extent) - 1) * window.stride;
    let ty = Ty::up_to(last_dense + room);
    let offset = m.register_reset(name, ty, 0);
    let last = offset
        .is(dense.mux(m.constant(ty, last_dense), last_sparse))
        .named(&format!("last_{name}"));
    let stride = dense.mux(m.constant(ty, 1), window.stride.min(last_dense + 1));
    m.when(step, || offset.set((!last).mux(offset + stride, 0)));
    (offset, last)
}

/// For each patch, the horizontal and then the vertical gradients of its inner pixels, in raster
/// order.
fn sobel(patches: Signal<'_>, size: usize) -> Signal<'_> {
    let (m, inner, bits) = (patches.builder(), size - 2, patches.width());
    let (count, each) = (patches.lanes() / (size * size), inner * inner);
    let wide = patches.resize(bits + 3).as_signed().named("wide_patch");
    // A patch comes column by column, so a step down is 1 lane and a step right is `size`.
    let gradient = |name: &str, along: usize, across: usize| {
        let tap =
            |start| wide.shuffle(start, &[(count, size * size), (inner, across), (size, along)]);
        let smooth = tap(0) + tap(2 * across) + (tap(across) << 1).resize(wide.width());
        let smooth = smooth.named(&format!("{name}_smoothed"));
        let (row, column) = if along == size { (size, 1) } else { (1, size) };
        let raster = [(count, inner * size), (inner, row), (inner, column)];
        (smooth.shuffle(2, &raster) - smooth.shuffle(0, &raster)).named(name)
    };
    let gradients = (m.join(&[gradient("gx", size, 1), gradient("gy", 1, size)]))
        .shuffle(0, &[(count, each), (2, count * each), (each, 1)])
        .named("gradients");
    // Adding 3 to a negative number makes the shift round toward zero.
    let bias = gradients.bit(bits + 2).mux(m.constant(wide.ty().lanes(1), 3), 0);
    (gradients + bias).named("rounded") >> 2
}
