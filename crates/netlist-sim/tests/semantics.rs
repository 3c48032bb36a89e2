//! The compiled simulator against a plain evaluator.

mod support;

use support::assert_matches_reference;
use support::random::random_design;

/// `RANDOM_NETLISTS=20000` makes a longer run.
#[test]
fn random_netlists_match_the_reference() {
    let count = std::env::var("RANDOM_NETLISTS").map_or(400, |count| count.parse().unwrap());
    for seed in 0..count {
        assert_matches_reference(&random_design(seed), seed, 24);
    }
}
