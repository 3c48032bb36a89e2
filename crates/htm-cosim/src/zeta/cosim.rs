//! A whole training and test run, compared with the model at every step.

use anyhow::Result;
use htm_blocks::zeta::registers::{DONE, EVENTS, IRQ_ENABLE, Phase};

use super::Scoreboard;
use super::schedule::{check_examples, check_images, passes};
use crate::{Core, Progress, Report, RunOptions, Variant};

/// How many test images a learning core classifies again after its state was written back in.
const IMAGES_AFTER_LOAD: usize = 8;

/// [`host::check`](crate::host::check) of a zeta core.
pub fn check(
    core: &Core,
    options: &RunOptions,
    script: impl FnMut(&mut Scoreboard) -> Result<()>,
) -> Result<Report> {
    crate::host::check(core, options, script)
}

/// Trains on `images`, comparing the registers and the whole learned state after each phase and
/// epoch, and then compares each result on `test`. Last, a fresh core is loaded with the state and
/// classifies again. An inference-only core takes that last step alone, on all of `test`.
///
/// Build `core` for [`EngineKind::LockStep`](crate::EngineKind) to compare the engines as well.
pub fn cosim<I: AsRef<[u8]> + Sync, L: Copy + Into<usize>>(
    core: &Core,
    options: &RunOptions,
    (images, labels): (&[I], &[L]),
    test: &[I],
    mut progress: impl FnMut(Progress),
) -> Result<Report> {
    let config = core.config().zeta()?;
    check_examples(config, images, labels)?;
    check_images(config, test)?;
    let learns = core.options().variant == Variant::Learning;
    let (passes, tests) = match learns {
        true => (passes(config, images.len()), [test.len(), test.len().min(IMAGES_AFTER_LOAD)]),
        false => (Vec::new(), [0, test.len()]),
    };
    let total = passes.iter().map(|pass| pass.images).chain(tests).sum();

    check(core, options, |board| {
        let mut done = 0;
        let mut run_phase = |board: &mut Scoreboard, phase, epoch, images: &[I]| {
            board.write(IRQ_ENABLE, DONE.mask())?;
            board.write(EVENTS, DONE.mask())?;
            board.request(phase, epoch)?;
            for (index, image) in images.iter().enumerate() {
                let label = labels.get(index).map_or(0, |&label| label.into());
                board.send(image.as_ref(), label, None)?;
                done += 1;
                progress(Progress { phase: &board.driver.bus.place.phase, done, total });
            }
            board.check_state()?;
            board.check_registers()
        };
        for pass in &passes {
            run_phase(board, pass.phase, pass.epoch, &images[..pass.images])?;
        }
        let mut trained = board.model.clone();
        if learns {
            run_phase(board, Phase::Infer, 0, &test[..tests[0]])?;
            board.power_up(!options.seed)?;
        } else {
            trained.train(images, labels, |_| {})?;
        }
        board.load(&trained.tables(), trained)?;
        run_phase(board, Phase::Infer, 0, &test[..tests[1]])
    })
}
