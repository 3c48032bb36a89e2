//! How the random host trains a zeta core, and which phases and packets it gives it.

use std::ops::RangeInclusive;

use anyhow::Result;
use htm_blocks::bus::state_table::StateTable;
use htm_blocks::zeta::registers::Phase;
use htm_config::ZetaConfig;
use htm_model::ZetaModel;
use rand::Rng;

use super::data::{self, Gallery};
use crate::random::{Conduct, Draw, Host};
use crate::zeta::Flaw;
use crate::zeta::family::phase_word;

const LEVEL_PHASES: [Phase; 3] = [Phase::LearnColumns, Phase::LearnTam, Phase::Group];

impl Conduct for ZetaConfig {
    type Source = Gallery;

    fn source(&self, random: &mut impl Rng) -> Gallery {
        Gallery::new(random, self)
    }

    fn any_state(&self, random: &mut impl Rng) -> Result<ZetaModel> {
        data::state(random, self)
    }

    fn any_row(&self, random: &mut impl Rng, layout: &StateTable) -> Option<Vec<i32>> {
        data::row(random, self, &layout.name, layout.row.lanes)
    }

    fn any_phase(host: &mut Host<Self>) -> u32 {
        let exists = |phase: &Phase| host.board.driver.learns || !phase.learns();
        let phases: Vec<_> = Phase::ALL.into_iter().filter(exists).collect();
        let phase = host.random.pick(&phases);
        in_any_epoch(host, phase)
    }

    fn bad_phase(host: &mut Host<Self>) -> u32 {
        let first_unknown =
            if host.board.driver.learns { Phase::ALL.len() } else { Phase::LearnColumns as usize };
        match host.random.random_range(0..5) {
            4 => {
                let level = host.random.edgy(host.config.levels.len()..=255);
                phase_word(host.random.pick(&LEVEL_PHASES), level)
            }
            0 => phase_word(Phase::LearnTop, host.random.edgy(host.config.top.epochs..=255)),
            1 => phase_word(Phase::Clear, host.random.edgy(1..=255)),
            2 => phase_word(Phase::Clear, 0) | 1 << host.random.random_range(3..32),
            _ => host.random.edgy(first_unknown as u32..=255),
        }
    }

    fn packets(host: &Host<Self>) -> RangeInclusive<usize> {
        match host.board.phase() {
            Phase::LearnColumns | Phase::LearnTam => 1..=4,
            Phase::LearnTop | Phase::Infer => 2..=14,
            _ => 0..=1,
        }
    }

    fn packet(host: &mut Host<Self>, flawed: bool) -> Result<Vec<u8>> {
        let (image, label) = example(host);
        let flaw = flawed.then(|| flaw(host));
        host.board.prepare(&image, label, flaw.as_ref())
    }

    /// The usual order of phases. A core that cannot learn is given what the model learns.
    fn train(host: &mut Host<Self>) -> Result<()> {
        if host.board.driver.learns {
            for level in 0..host.config.levels.len() {
                for phase in LEVEL_PHASES {
                    host.run_phase(phase_word(phase, level))?;
                }
            }
            return (0..host.random.random_range(1..=3)).try_for_each(|_| {
                let word = in_any_epoch(host, Phase::LearnTop);
                host.run_phase(word)
            });
        }
        let (images, labels): (Vec<_>, Vec<_>) = (0..12).map(|_| example(host)).unzip();
        let mut model = ZetaModel::new(&host.config)?;
        model.train(&images, &labels, |_| {})?;
        host.board.load(&model.tables(), model)
    }
}

fn example(host: &mut Host<ZetaConfig>) -> (Vec<u8>, usize) {
    host.source.draw(&mut host.random, &host.config)
}

fn in_any_epoch(host: &mut Host<ZetaConfig>, phase: Phase) -> u32 {
    let choices = match phase {
        Phase::LearnTop => host.config.top.epochs,
        _ if LEVEL_PHASES.contains(&phase) => host.config.levels.len(),
        _ => 1,
    };
    phase_word(phase, host.random.edgy(0..=choices - 1))
}

fn flaw(host: &mut Host<ZetaConfig>) -> Flaw {
    let (beats, classes) = (host.board.packet_beats(), host.config.classes);
    let (labelled, beat) = (host.board.phase().learns(), host.config.bus.pixels_per_beat);
    match host.random.random_range(0..4) {
        1 if labelled && classes < 256 => Flaw::Label(vec![host.random.edgy(classes as u8..=255)]),
        2 if labelled && beat > 1 => {
            let mut bytes = vec![0; beat];
            bytes[host.random.edgy(1..=beat - 1)] = 1 << host.random.random_range(0..8);
            Flaw::Label(bytes)
        }
        _ => host.wrong_length(beats),
    }
}
