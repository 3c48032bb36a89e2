//! The control FSM: carries out the host's phase requests, and clears the core after reset.
//!
//! A request holds back new packets and waits for the step under way, so no step sees two phases.
//!
//! Ports: the `PHASE` command; `receiver_busy` and `layer_busy`; `mode_*`; `clear_*`; status and
//! the done event. Latency: packets are taken again 4 cycles after a request, or [`clear_cycles`]
//! later still.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::registers::{PHASE, Phase};
use super::{Sizes, clear, pooler};
use crate::bus::axi_lite::WORD;
use crate::bus::register_file::Command;
use crate::bus::state_table::Extent;
use crate::parts::walk::Walk;

/// The rows of the pool need no clearing, since none is in use.
fn swept_rows(sizes: &Sizes) -> usize {
    let tables = sizes.state_tables();
    let fixed = tables.iter().filter(|table| matches!(table.extent, Extent::Fixed(_)));
    fixed.map(|table| table.capacity).fold(1, usize::max)
}

/// Cycles from reset to idle.
pub(super) fn clear_cycles(sizes: &Sizes) -> usize {
    let seeding = sizes.layers().map(|layer| pooler::seeding_cycles(&layer));
    seeding.fold(Walk::cycles(swept_rows(sizes), false, 1), usize::max) + 2
}

pub(super) fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "control",
        "Control FSM: on a phase request, holds back new packets, lets the step end, and then\n\
         changes the mode. After reset and on request it clears the state.",
    );
    let write = m.input("access_write", Ty::BIT);
    let wdata = m.input("access_wdata", WORD);
    let command = Command::ports(&m, &PHASE);
    let stepping = m.input("receiver_busy", Ty::BIT).doc("a packet is held, or has begun");
    let seeding = sizes.layers_busy(&m);

    let code = Ty::index(Phase::ALL.len());
    let phase = m.register_reset("phase", code, Phase::Clear as u64);
    let pending = m.register_reset("pending", Ty::BIT, 0);
    let asked = m.register_reset("asked", Ty::BIT, 0).doc("the host chose this phase");
    let acceptable = (!pending & wdata.lt(Phase::ALL.len())).named("acceptable");
    let request = (command.valid & write & acceptable).named("request");
    let next_phase = wdata.resize(code.width).sampled("next_phase", request);
    m.when(request, || pending.set(1));
    command.answer(write & !acceptable, phase);

    let (_, [launch, sweep, seed, run, drain]) =
        m.fsm("state", ["launch", "sweep", "seed", "run", "drain"]);
    let clearing = phase.is(Phase::Clear as u32).named("clearing");
    let rows = Walk::new("row", swept_rows(sizes), sweep.active(), m.bit(false), 1);
    launch.run(|| m.when(clearing, || sweep.enter()).otherwise(|| run.enter()));
    sweep.run(|| _ = m.when(rows.done, || seed.enter()));
    seed.run(|| {
        m.when(!seeding, || {
            phase.set(Phase::Idle as u32);
            run.enter();
        });
    });
    run.run(|| _ = m.when(pending, || drain.enter()));
    drain.run(|| {
        m.when(!stepping, || {
            phase.set(next_phase);
            pending.set(0);
            asked.set(1);
            launch.enter();
        });
    });

    m.output("clear_start", launch.active() & clearing);
    m.output("clear_valid", rows.valid.staged_reset("sweeping"));
    m.output("clear_row", rows.index.staged("swept").resize(clear::ROW.width));
    let hold = m.output("mode_hold", pending | !run.active());
    m.output("mode_running", phase.is(Phase::Run as u32));
    let busy = m.output("status_busy", hold | stepping);
    m.output("status_pending", pending);
    m.output("state_open", phase.is(Phase::Idle as u32) & !busy)
        .doc("the host may touch the state");
    m.output("events_done", (launch.active() & !clearing) | (seed.active() & !seeding & asked));
    m.cover("a request is refused while another waits", command.valid & write & pending);
    m.cover("a request waits for a step", drain.active() & stepping);
    m.cover("a request waits behind the clearing", pending & sweep.active());
    m.finish()
}
