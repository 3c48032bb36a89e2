//! The whole core: its blocks and the wires between them.
//!
//! ```text
//! s_axis -> frame_buffer -> window -> column_memory -> pcg -> belief_buffer -> top_columns
//!                                          |            ^                          |
//!                                          +-> tam -> grouping              energy_buffer
//!                                                                                  |
//! m_axis <- result_writer <------------- normalizer <---------------------------- pcw
//!
//! s_axil -> axi_lite -> registers -> control, state_port
//! ```

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Child, Handshake, Module, Signal};

use super::{Block, Sizes, packets};
use crate::parts::numbers::any_of;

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
    let place = |block: Block| anyhow::Ok(m.instance(block.name(), block.build(sizes)?));

    let frames = place(Block::FrameBuffer)?.expose("s_axis_");
    let window = place(Block::Window)?.link(frames, "frame_");
    let columns = place(Block::ColumnMemory)?;
    let pcg = place(Block::Pcg)?.link(columns, "distance_").link(columns, "column_");
    let (beliefs, top_columns, energies) = if sizes.is_linear() {
        let buffer = place(Block::ActivationBuffer)?.link(pcg, "belief_");
        (buffer, buffer, buffer)
    } else {
        let beliefs = place(Block::BeliefBuffer)?.link(pcg, "belief_");
        let top_columns = place(Block::TopColumns)?.link(beliefs, "evidence_");
        (beliefs, top_columns, place(Block::EnergyBuffer)?.link(top_columns, "energy_"))
    };
    let pcw = place(Block::Pcw)?.link(energies, "matched_").link(top_columns, "top_");
    let normalizer = place(Block::Normalizer)?.link(pcw, "scores_");
    let writer = place(Block::ResultWriter)?.expose("m_axis_");
    let axi = place(Block::AxiLite)?.expose("s_axil_");
    let registers = place(Block::Registers)?.link(axi, "access_").expose("irq");
    let control = place(Block::Control)?.link(axi, "access_").link(registers, "command_");
    let state_port = place(Block::StatePort)?.link(axi, "access_").link(registers, "command_");

    let mut working = vec![frames, window, columns, pcg, beliefs, energies, normalizer];
    let mut moded = vec![frames, columns, top_columns];
    let mut owners = vec![columns, pcg, top_columns, pcw];
    let mut dense = m.bit(false);
    if sizes.learns {
        let tam = place(Block::Tam)?.link(columns, "column_");
        let grouping = place(Block::Grouping)?.link(columns, "column_").link(tam, "pair_");
        grouping.link(pcg, "member_").link(control, "grouping_");
        pcg.link(control, "pcg_");
        if sizes.lodging().is_some() {
            tam.link(top_columns, "lodged_");
        }
        pcw.link(top_columns, "verdict_");
        share_winners(columns, tam, pcg);
        dense = control.output("mode_dense");
        working.push(tam);
        moded.extend([window, pcw]);
        owners.push(tam);
    }
    admit_windows(window, columns, beliefs, dense);
    moded.into_iter().for_each(|block| _ = block.link(control, "mode_"));
    owners.into_iter().for_each(|block| _ = block.link(state_port, "host_"));
    let busy: Vec<_> = working.iter().map(|block| block.output("busy")).collect();
    control.connect("datapath_busy", any_of(&busy).named("datapath_busy"));
    state_port.connect("open", control.output("state_open"));

    let untrained = (!top_columns.output("status_trained")).named("untrained");
    writer.connect("result_words", result_words(normalizer, untrained)).link(normalizer, "result_");
    for block in [frames, columns, top_columns, control] {
        registers.link(block, "status_");
    }
    registers
        .link(frames, "events_")
        .link(control, "events_")
        .link(frames, "good_packets")
        .link(frames, "bad_packets")
        .connect(
            "events_untrained",
            untrained & pcw.output("scores_valid") & normalizer.output("scores_ready"),
        )
        .connect("id", id)
        .connect("columns", columns.output("column_count").resize(32))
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

/// Gives each winner to the TAM and the PCG in the same cycle.
fn share_winners<'m>(columns: Child<'m>, tam: Child<'m>, pcg: Child<'m>) {
    let ready = (tam.output("winner_ready") & pcg.output("winner_ready")).named("winner_ready");
    let winner = Handshake::new("winner", columns.output("winner_valid"), ready);
    columns.connect("winner_ready", ready);
    for sink in [tam, pcg] {
        sink.connect("winner_valid", winner.fire).link(columns, "winner_");
    }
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
