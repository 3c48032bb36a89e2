//! The control FSM: carries out the host's phase requests, and tells the blocks their mode.
//!
//! A request holds back new packets, waits for the datapath to drain, and only then changes the
//! mode, so no image sees two phases.
//!
//! Ports: the `PHASE` command; `datapath_busy`; `mode_*`; the start and done pulses of grouping
//! and the PCG; status and the done event. Latency: [`SWITCH_CYCLES`].

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::Sizes;
use super::registers::{PHASE, PHASE_CODE, PHASE_EPOCH, Phase};
use crate::bus::axi_lite::WORD;
use crate::bus::register_file::Command;

/// Cycles from a request to taking packets again, if the datapath is empty.
pub const SWITCH_CYCLES: usize = 4;

/// Makes the block.
pub fn build(sizes: &Sizes) -> Result<Arc<Module>> {
    let m = Builder::new(
        "control",
        "Control FSM: on a phase request, holds back new packets, lets the datapath drain,\n\
         and then changes the mode or runs the grouping.",
    );
    let write = m.input("access_write", Ty::BIT);
    let wdata = m.input("access_wdata", WORD);
    let command = Command::ports(&m, &PHASE);
    let datapath_busy = m.input("datapath_busy", Ty::BIT);
    let grouped = sizes.learning_input(&m, "grouping_done", "every column has its group");
    let weighed = sizes.learning_input(&m, "pcg_done", "every column has its penalty");

    let code = Ty::index(Phase::ALL.len());
    let codes = Phase::ALL.map(|phase| {
        m.constant(code, phase as u32).named(&format!("PHASE_{}", phase.name().to_uppercase()))
    });
    let phase = m.register_reset("phase", code, Phase::Idle as u64);
    // While a level learns, the epoch is its number.
    let levels = sizes.config.levels.len();
    let epoch = m.register_reset("epoch", Ty::index(sizes.config.top.epochs.max(levels)), 0);
    let pending = m.register_reset("pending", Ty::BIT, 0);
    let exists = |wanted: Phase| sizes.learns || !wanted.learns();
    let is = |wanted: Phase| {
        if exists(wanted) { phase.is(codes[wanted as usize]) } else { m.bit(false) }
    };

    let asked_code = wdata.bits(PHASE_CODE.low, PHASE_CODE.width).named("asked_code");
    let asked_epoch = (wdata >> PHASE_EPOCH.low).named("asked_epoch");
    let last_code = Phase::ALL.into_iter().filter(|&phase| exists(phase)).count() - 1;
    let mut epoch_known = asked_epoch.is(0)
        | (asked_code.is(Phase::LearnTop as u32) & asked_epoch.lt(sizes.config.top.epochs));
    if levels > 1 {
        let of_a_level =
            asked_code.ge(Phase::LearnColumns as u32) & asked_code.le(Phase::Group as u32);
        epoch_known = epoch_known | (of_a_level & asked_epoch.lt(levels));
    }
    let acceptable = (!pending & asked_code.le(last_code) & epoch_known).named("acceptable");
    let request = (command.valid & write & acceptable).named("request");
    let next_phase = asked_code.resize(code.width).sampled("next_phase", request);
    let next_epoch = asked_epoch.resize(epoch.width()).sampled("next_epoch", request);
    m.when(request, || pending.set(1));
    command.answer(write & !acceptable, epoch.above(phase.resize(PHASE_CODE.width)));

    let (_, [run, drain, launch, group, weigh]) =
        m.fsm("state", ["run", "drain", "launch", "group", "weigh"]);
    let go_idle = || {
        phase.set(codes[Phase::Idle as usize]);
        if levels > 1 {
            epoch.set(0);
        }
        run.enter();
    };
    run.run(|| _ = m.when(pending, || drain.enter()));
    drain.run(|| {
        m.when(!datapath_busy, || {
            phase.set(next_phase);
            epoch.set(next_epoch);
            pending.set(0);
            launch.enter();
        });
    });
    launch.run(|| {
        m.when(is(Phase::Clear), go_idle)
            .or_when(is(Phase::Group) & !grouped, || group.enter())
            .or_when(is(Phase::Group), || weigh.enter())
            .otherwise(|| run.enter());
    });
    if sizes.learns {
        group.run(|| _ = m.when(grouped, || weigh.enter()));
        weigh.run(|| _ = m.when(weighed, go_idle));
        let (columns, tam, top) =
            (is(Phase::LearnColumns), is(Phase::LearnTam), is(Phase::LearnTop));
        m.output("mode_learning_columns", columns);
        m.output("mode_learning_tam", tam);
        m.output("mode_learning_top", top);
        let dense = m.output("mode_dense", columns | tam).doc("a level is learning");
        m.output("mode_labelled", dense | top);
        m.output("mode_epoch", epoch.resize(sizes.epoch().width));
        if levels > 1 {
            m.output("mode_level", epoch.resize(Ty::index(levels).width));
        }
        m.output("mode_start", launch.active());
        m.output("grouping_start", launch.active() & is(Phase::Group));
        m.output("pcg_start", grouped.staged_reset("grouped"));
        m.cover("a request waits behind the grouping", pending & group.active());
    }
    let hold = m.output("mode_hold", pending | !run.active());
    m.output("mode_inferring", is(Phase::Infer));
    m.output("mode_clear", is(Phase::Clear));
    let busy = m.output("status_busy", hold | datapath_busy);
    m.output("status_pending", pending);
    m.output("state_open", is(Phase::Idle) & !busy).doc("the host may touch the learned state");
    m.output("events_done", (launch.active() & !is(Phase::Group)) | weighed);
    m.cover("a request is refused while another waits", command.valid & write & pending);
    m.cover("a request waits for the datapath", drain.active() & datapath_busy);
    m.finish()
}
