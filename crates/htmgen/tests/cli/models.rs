//! Training on the built-in digits, and the saved state.

use crate::Folder;

#[test]
fn a_saved_model_scores_as_it_did_in_training() {
    let folder = Folder::new();
    let trained = folder.json("train tiny --out model");
    assert!(trained["accuracy"].as_f64().unwrap() > 0.8, "{trained}");
    assert!(trained["seconds"].is_number());
    assert_eq!(folder.json("classify model")["accuracy"], trained["accuracy"]);
}

#[test]
fn the_seed_decides_the_model() {
    let folder = Folder::new();
    let model = |options| {
        folder.text(&format!("train tiny --limit 50 --out model {options}"));
        folder.bytes("model")
    };
    assert_eq!(model(""), model("--seed 1"));
    assert_ne!(model(""), model("--seed 2"));
}
