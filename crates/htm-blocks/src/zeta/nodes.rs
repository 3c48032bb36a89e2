//! The nodes of a level. A node is a column memory and a PCG, and to learn a TAM and a grouping.
//!
//! A shared node's blocks sit in the core itself. With a node for each position, they are wrapped
//! as `node`, and the block `nodes` holds them all.
//!
//! Ports of `nodes`: stream `window` in, which every node takes its part of in the same cycle;
//! `belief` out, with lanes for each node; the mode; the start and done pulses of grouping and the
//! PCG, done when every node is; the tables' bundles, for the node `host_node`. Latency: none added.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Child, Direction, Handshake, Module, Ty};

use super::{Block, Sizes};
use crate::parts::numbers::{all_arrived, any_of};
use crate::parts::wiring::{outputs, share_inputs_if};

/// The placed blocks of a level's nodes.
pub(super) struct Placed<'m> {
    /// Takes the windows, and counts the columns.
    pub entry: Child<'m>,
    /// Gives the beliefs.
    pub exit: Child<'m>,
    pub tam: Option<Child<'m>>,
    pub all: Vec<Child<'m>>,
}

impl<'m> Placed<'m> {
    /// Places a level's nodes in the core.
    pub fn level(m: &'m Builder, sizes: &Sizes) -> Result<Placed<'m>> {
        if !sizes.is_per_position() {
            return Placed::node(m, sizes, |block| block.name_in(sizes));
        }
        let nodes = m.instance(&Block::Nodes.name_in(sizes), Block::Nodes.build(sizes)?);
        Ok(Placed { entry: nodes, exit: nodes, tam: None, all: vec![nodes] })
    }

    fn node(m: &'m Builder, sizes: &Sizes, name: impl Fn(Block) -> String) -> Result<Placed<'m>> {
        let place = |block: Block| anyhow::Ok(m.instance(&name(block), block.build(sizes)?));
        let columns = place(Block::ColumnMemory)?;
        let pcg = place(Block::Pcg)?.link(columns, "distance_").link(columns, "column_");
        let mut placed = Placed { entry: columns, exit: pcg, tam: None, all: vec![columns, pcg] };
        if sizes.learns {
            let tam = place(Block::Tam)?.link(columns, "column_");
            let grouping = place(Block::Grouping)?.link(columns, "column_").link(tam, "pair_");
            share_winners(columns, tam, pcg);
            placed.all.extend([tam, grouping.link(pcg, "member_")]);
            placed.tam = Some(tam);
        }
        Ok(placed)
    }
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

/// Whether an input comes from the control FSM.
fn is_control(name: &str) -> bool {
    name.starts_with("mode_") || name.ends_with("_start")
}

/// Makes one node.
pub fn build_one(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        &Block::Node.name_in(sizes),
        "One node, with memories of its own: a window in, beliefs over its temporal groups out.",
    );
    let node = Placed::node(&m, sizes, |block| block.name().to_owned())?;
    node.entry.expose("window_").expose("column_count").expose("status_");
    node.exit.expose("belief_");
    share_inputs_if(&m, &node.all, is_control);
    for block in &node.all {
        block.expose("host_").expose("grouping_done").expose("pcg_done");
    }
    m.output("busy", any_of(&outputs(&node.all, "busy")));
    m.finish()
}

/// Makes the block of all the level's nodes.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let (node, count) = (build_one(sizes)?, sizes.nodes());
    let doc = format!("The level's {count} nodes, one for each window, which work side by side.");
    let m = Builder::new(&Block::Nodes.name_in(sizes), &doc);
    let nodes: Vec<_> =
        (0..count).map(|n| m.instance(&format!("node{n}"), Arc::clone(&node))).collect();
    let joined = |name: &str| m.join(&outputs(&nodes, name));

    let window = m.stream_in("window");
    window.ready.drive(joined("window_ready").all());
    let chosen = if count > 1 { sizes.node_input(&m) } else { m.bit(false) };
    let is_broadcast = |name: &str| name.ends_with("_row") || name.ends_with("_wdata");
    share_inputs_if(&m, &nodes, |name| is_control(name) || is_broadcast(name));
    for port in &node.ports {
        let (name, ty) = (port.stem(), node[port.signal].ty);
        let each = nodes.iter().enumerate();
        match (port.direction, name.split('_').next()) {
            (Direction::Input, _) if name == "window_valid" => {
                nodes.iter().for_each(|node| _ = node.connect(name, window.fire));
            }
            (Direction::Input, Some("window")) => {
                let all = m.input(name, sizes.of_all_nodes(ty));
                each.for_each(|(n, node)| {
                    _ = node.connect(name, all.slice(n * ty.lanes, ty.lanes))
                });
            }
            (Direction::Input, Some("host")) if !is_broadcast(name) => {
                let pulse = m.input(name, Ty::BIT);
                each.for_each(|(n, node)| _ = node.connect(name, pulse & chosen.is(n)));
            }
            (Direction::Output, Some("host")) => {
                _ = m.output(name, joined(name).select(chosen, ty.lanes))
            }
            (Direction::Output, Some("belief")) => _ = m.output(name, joined(name)),
            (Direction::Output, Some("grouping" | "pcg")) => {
                m.output(name, all_arrived(name, joined(name)));
            }
            _ => {}
        }
    }
    m.output("column_count", joined("column_count").sum().staged_reset("columns"))
        .doc("of all nodes");
    m.output("status_columns_full", joined("status_columns_full").any());
    m.output("busy", joined("busy").any().named("any_busy"));
    m.finish()
}
