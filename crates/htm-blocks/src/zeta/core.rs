//! The whole core: its blocks and the wires between them.
//!
//! ```text
//! s_axis -> frame_buffer -> level -> ... -> level -> top node -> normalizer -> result_writer -> m_axis
//! s_axil -> axi_lite -> registers -> control, state_port
//!
//! level:    window -> column_memory -> pcg -> belief_buffer
//!                          |            ^
//!                          +-> tam -> grouping
//!
//! top node: top_columns -> energy_buffer -> pcw
//!           or nearest_columns -> class_counts
//!           or activation_buffer -> pcw, in place of the last belief_buffer
//! ```

use std::sync::Arc;

use anyhow::Result;
use htm_config::TopKind;
use netlist::{Builder, Child, Handshake, Module, Signal};

use super::nodes::Placed;
use super::{Block, Sizes, packets};
use crate::parts::numbers::any_of;
use crate::parts::wiring::{link_each, outputs};

pub(crate) fn build(sizes: &Sizes, id: u32) -> Result<Arc<Module>> {
    let (config, image) = (sizes.config, sizes.config.image);
    let doc = format!(
        "HTM classifier of {}x{} images into {} classes{}.\n{}",
        image.width,
        image.height,
        config.classes,
        if sizes.learns { ", which learns on chip" } else { ", for inference only" },
        config.description
    );
    let m = Builder::new("core", doc.trim_end()).without_port_suffixes();
    let place = |block: Block, sizes: &Sizes| {
        anyhow::Ok(m.instance(&block.name_in(sizes), block.build(sizes)?))
    };

    let frames = place(Block::FrameBuffer, sizes)?.expose("s_axis_");
    let (mut datapath, mut levels, mut beliefs) = (vec![frames], Vec::new(), frames);
    for sizes in sizes.levels() {
        let input = if sizes.index == 0 { "frame_" } else { "evidence_" };
        let window = place(Block::Window, &sizes)?.link(beliefs, input);
        let nodes = Placed::level(&m, &sizes)?;
        let buffer = if Block::BeliefBuffer.is_in(&sizes) {
            Block::BeliefBuffer
        } else {
            Block::ActivationBuffer
        };
        beliefs = place(buffer, &sizes)?.link(nodes.exit, "belief_");
        datapath.extend([&[window], &nodes.all[..], &[beliefs]].concat());
        levels.push((window, nodes, beliefs));
    }
    let place = |block| place(block, sizes);
    let (top_columns, scorer) = match config.top.kind {
        TopKind::Columns => {
            let columns = place(Block::TopColumns)?.link(beliefs, "evidence_");
            let energies = place(Block::EnergyBuffer)?.link(columns, "energy_");
            datapath.extend([columns, energies]);
            (columns, place(Block::Pcw)?.link(energies, "matched_"))
        }
        TopKind::Linear => (beliefs, place(Block::Pcw)?.link(beliefs, "matched_")),
        TopKind::Nearest => {
            let columns = place(Block::NearestColumns)?.link(beliefs, "evidence_");
            datapath.push(columns);
            (columns, place(Block::ClassCounts)?.link(columns, "winner_"))
        }
    };
    link_each(&[scorer.link(top_columns, "top_")], top_columns, "verdict_");
    link_each(levels[0].1.tam.as_slice(), top_columns, "lodged_");
    let normalizer = place(Block::Normalizer)?.link(scorer, "scores_");
    datapath.extend([scorer, normalizer]);
    let writer = place(Block::ResultWriter)?.expose("m_axis_");
    let axi = place(Block::AxiLite)?.expose("s_axil_");
    let registers = place(Block::Registers)?.link(axi, "access_").expose("irq");
    let control = place(Block::Control)?.link(axi, "access_").link(registers, "command_");
    let state_port = place(Block::StatePort)?.link(axi, "access_").link(registers, "command_");

    for (index, (window, nodes, beliefs)) in levels.iter().enumerate() {
        let mut dense = if sizes.learns { control.output("mode_dense") } else { m.bit(false) };
        if sizes.learns && levels.len() > 1 {
            dense = dense & control.output("mode_level").is(index);
        }
        admit_windows(*window, nodes.entry, *beliefs, dense);
    }
    for job in ["grouping_", "pcg_"].into_iter().filter(|_| sizes.learns) {
        let done = format!("{job}done");
        link_each(&datapath, control.connect(&done, any_of(&outputs(&datapath, &done))), job);
    }
    link_each(&datapath, control, "mode_");
    link_each(&datapath, state_port, "host_");
    control.connect("datapath_busy", any_of(&outputs(&datapath, "busy")).named("datapath_busy"));
    state_port.connect("open", control.output("state_open"));

    let untrained = (!top_columns.output("status_trained")).named("untrained");
    writer.connect("result_words", result_words(normalizer, untrained)).link(normalizer, "result_");
    for block in [frames, top_columns, control] {
        registers.link(block, "status_");
    }
    let counts = outputs(&datapath, "column_count").into_iter().map(|count| count.resize(32));
    registers
        .link(frames, "events_")
        .link(control, "events_")
        .link(frames, "good_packets")
        .link(frames, "bad_packets")
        .connect("status_columns_full", any_of(&outputs(&datapath, "status_columns_full")))
        .connect(
            "events_untrained",
            untrained & scorer.output("scores_valid") & normalizer.output("scores_ready"),
        )
        .connect("id", id)
        .connect("columns", counts.reduce(|sum, count| sum + count).expect("a core has a level"))
        .connect("top_columns", top_columns.output("top_count").resize(32));
    m.finish()
}

/// Lets an image into the column memory only when there is room for its beliefs.
fn admit_windows<'m>(window: Child<'m>, columns: Child<'m>, beliefs: Child<'m>, dense: Signal<'m>) {
    let needs_room = (window.output("window_first") & !dense).named("needs_room");
    let admitted = (!needs_room | beliefs.output("image_room")).named("admitted");
    let entry = Handshake::new(
        "window",
        window.output("window_valid") & admitted,
        columns.output("window_ready"),
    );
    window.connect("window_ready", entry.ready & admitted);
    columns.connect("window_valid", entry.valid).link(window, "window_");
    beliefs
        .connect("image_start", entry.fire & needs_room)
        .connect("image_tag", window.output("window_tag"));
}

/// The header and the beliefs of a result packet.
fn result_words<'m>(normalizer: Child<'m>, untrained: Signal<'m>) -> Signal<'m> {
    let (m, tag) = (untrained.builder(), normalizer.output("result_tag"));
    let fields = [
        (packets::CLASS, tag.resize(tag.width() - 1)),
        (packets::NO_BELIEF, normalizer.output("result_empty")),
        (packets::MALFORMED, tag.bit(tag.width() - 1)),
        (packets::UNTRAINED, untrained),
    ];
    let header = fields[1..]
        .iter()
        .fold(fields[0].1, |below, (field, value)| value.above(below.resize(field.low)));
    m.join(&[header.resize(16).named("header"), normalizer.output("result_beliefs").resize(16)])
}
