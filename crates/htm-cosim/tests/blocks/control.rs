use htm_blocks::Variant;
use htm_blocks::zeta::registers::{PHASE_EPOCH, Phase};
use htm_blocks::zeta::{Block, Sizes, control};

use crate::bench::{Bench, preset_with, tiny_with};

fn bench(variant: Variant) -> Bench {
    Bench::new(&Sizes::new(&tiny_with(""), variant), Block::Control)
}

/// Writes PHASE, and tells whether that was accepted.
fn request(bench: &mut Bench, code: u32, epoch: u32) -> bool {
    bench.set("access_write", 1).set("access_wdata", (code | PHASE_EPOCH.put(epoch)) as usize);
    let accepted = bench.set("command_phase_valid", 1).get("command_phase_error") == 0;
    bench.pulse("command_phase_valid");
    accepted
}

#[test]
fn each_streaming_phase_sets_its_mode_alone() {
    let modes = [
        (Phase::LearnColumns, "mode_learning_columns"),
        (Phase::LearnTam, "mode_learning_tam"),
        (Phase::LearnTop, "mode_learning_top"),
        (Phase::Infer, "mode_inferring"),
    ];
    let mut bench = bench(Variant::Learning);
    for (phase, _) in modes {
        assert!(request(&mut bench, phase as u32, 0));
        assert_eq!(1 + bench.wait_for("mode_hold", 0), control::SWITCH_CYCLES);
        for (other, mode) in modes {
            assert_eq!(bench.get(mode) == 1, other == phase, "{mode} in {phase:?}");
        }
        assert_eq!((bench.get("mode_labelled") == 1, bench.get("state_open")), (phase.learns(), 0));
    }
}

#[test]
fn a_request_names_a_level_that_exists() {
    let config = preset_with("thesis-4level-small", "");
    let mut bench = Bench::new(&Sizes::new(&config, Variant::Learning), Block::Control);
    for phase in [Phase::LearnColumns, Phase::LearnTam, Phase::Group] {
        assert!(!request(&mut bench, phase as u32, 2));
    }
    assert!(!request(&mut bench, Phase::Infer as u32, 1));
    assert!(request(&mut bench, Phase::Group as u32, 1));
    bench.wait_for("grouping_start", 1);
    assert_eq!(bench.get("mode_level"), 1);
    bench.pulse("grouping_done").pulse("pcg_done");
    assert_eq!(bench.get("command_phase_rdata"), Phase::Idle as usize);
}

#[test]
fn a_request_waits_for_the_datapath_and_shuts_out_the_next() {
    let mut bench = bench(Variant::Learning);
    assert!(request(bench.set("datapath_busy", 1), Phase::LearnTop as u32, 2));
    for _ in 0..10 {
        assert!(!request(&mut bench, Phase::Infer as u32, 0));
        assert_eq!([bench.get("mode_hold"), bench.get("mode_learning_top")], [1, 0]);
    }
    bench.set("datapath_busy", 0).wait_for("events_done", 1);
    assert_eq!([bench.get("mode_learning_top"), bench.get("mode_epoch")], [1, 2]);
}

#[test]
fn grouping_is_followed_by_the_pcg_and_then_by_idle() {
    let mut bench = bench(Variant::Learning);
    assert!(request(&mut bench, Phase::Group as u32, 0));
    bench.wait_for("grouping_start", 1);
    assert_eq!(bench.tick().tick().get("pcg_start"), 0);
    assert_eq!(bench.pulse("grouping_done").get("pcg_start"), 1);
    assert_eq!([bench.tick().get("status_busy"), bench.get("events_done")], [1, 0]);
    assert_eq!(bench.set("pcg_done", 1).get("events_done"), 1);
    assert_eq!(
        [bench.pulse("pcg_done").get("state_open"), bench.get("command_phase_rdata")],
        [1, 0]
    );
}

#[test]
fn unknown_phases_and_epochs_are_refused() {
    let mut learning = bench(Variant::Learning);
    for (code, epoch) in [(7, 0), (0x81, 0), (Phase::LearnTop as u32, 3), (Phase::Infer as u32, 1)]
    {
        assert!(!request(&mut learning, code, epoch));
    }
    for phase in Phase::ALL {
        assert_eq!(request(&mut bench(Variant::InferenceOnly), phase as u32, 0), !phase.learns());
    }
}
