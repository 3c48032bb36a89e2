//! A whole stream, compared with the model at every step.

use anyhow::Result;
use htm_blocks::cla::registers::{ALARM, EVENTS, IRQ_ENABLE, Phase};
use htm_model::cla::Input;

use super::Scoreboard;
use crate::{Core, Progress, Report, RunOptions};

/// How many steps a fresh core takes after the state was written into it.
const STEPS_AFTER_LOAD: usize = 8;

/// [`host::check`](crate::host::check) of a cla core.
pub fn check(
    core: &Core,
    options: &RunOptions,
    script: impl FnMut(&mut Scoreboard) -> Result<()>,
) -> Result<Report> {
    crate::host::check(core, options, script)
}

/// Compares the result of each of `inputs`. The registers and the whole state are compared at
/// power-up, after steps 1, 10, 100 and so on, and at the end. Last, a fresh core is loaded with
/// that state and takes the first few steps again.
///
/// Build `core` for [`EngineKind::LockStep`](crate::EngineKind) to compare the engines as well.
pub fn cosim(
    core: &Core,
    options: &RunOptions,
    inputs: &[Input],
    mut progress: impl FnMut(Progress),
) -> Result<Report> {
    let config = core.config().cla()?;
    inputs.iter().try_for_each(|input| input.check(config))?;
    let again = &inputs[..inputs.len().min(STEPS_AFTER_LOAD)];
    let total = inputs.len() + again.len();

    check(core, options, |board| {
        let mut done = 0;
        let mut run = |board: &mut Scoreboard, inputs: &[Input]| {
            board.write(IRQ_ENABLE, ALARM.mask())?;
            board.write(EVENTS, ALARM.mask())?;
            board.request(Phase::Run)?;
            board.expected.samples = done;
            for input in inputs {
                board.send(input, None)?;
                done += 1;
                progress(Progress { phase: Phase::Run.name(), done, total });
            }
            board.check_registers()?;
            board.check_state()
        };
        let (mut start, mut tables) = (0, board.check_state()?);
        while start < inputs.len() {
            let end = (10 * start).clamp(1, inputs.len());
            tables = run(board, &inputs[start..end])?;
            start = end;
        }
        let model = board.model.clone();
        board.power_up(!options.seed)?;
        board.load(&tables, model)?;
        run(board, again).map(drop)
    })
}
