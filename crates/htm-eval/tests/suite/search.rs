//! The search, held to brute force on a small space.

use std::collections::BTreeSet;

use htm_blocks::Variant;
use htm_budget::{Limits, Options, Tech, estimate};
use htm_config::Config;
use htm_data::{Dataset, Sdigit, Variation};
use htm_eval::{Capacity, Explorer, Figure, Goals, Point, Search, Space};
use htm_model::ZetaModel;

fn base() -> Config {
    Config::load("tiny", &["top.epochs=2".into(), "levels.0.window.stride=5".into()]).unwrap()
}

fn space() -> Space {
    Space { columns: vec![8, 16], groups: vec![4], top_columns: vec![12, 40] }
}

fn sets() -> (Dataset, Dataset) {
    let digits = Sdigit { variation: Variation::MILD, ..Sdigit::new(16, 16, 10) };
    digits.train(300, 1).unwrap().holdout(0.3, 1).unwrap()
}

fn explore(tech: &str, goals: Goals) -> Search {
    let (base, tech, (train, validation)) = (base(), Tech::load(tech).unwrap(), sets());
    let explorer = Explorer::new(&base, &space(), &tech, Options::default(), goals).unwrap();
    explorer.run(&train, &validation, &|_, _, _| {}).unwrap()
}

/// Every candidate, each read back from its JSON, and priced and trained by itself.
fn brute_force(tech: &str, most_cycles: Option<f64>) -> Vec<Point> {
    let (tech, (train, validation)) = (Tech::load(tech).unwrap(), sets());
    let candidates = space().candidates(&base(), Variant::Learning, most_cycles).unwrap();
    let points = candidates.iter().map(|candidate| {
        let config = Config::from_json(&candidate.config.to_json()).unwrap();
        let zeta = config.zeta().unwrap();
        let mut model = ZetaModel::new(zeta).unwrap();
        model.train(&train.images().collect::<Vec<_>>(), train.labels().unwrap(), |_| {}).unwrap();
        let pairs = validation.images().zip(validation.labels().unwrap());
        let right = pairs
            .filter(|&(image, &label)| model.classify(image).unwrap().class == usize::from(label));
        let accuracy = right.count() as f64 / validation.len() as f64;
        Point::new(candidate, &estimate(&config, &tech, &Options::default()).unwrap(), accuracy)
    });
    points.collect()
}

fn beats(a: &Point, b: &Point) -> bool {
    let costs = |p: &Point| {
        [p.size(), p.block_rams.unwrap_or(0) as f64, p.cycles_per_inference, 1.0 - p.accuracy]
    };
    costs(a) != costs(b) && costs(a).iter().zip(costs(b)).all(|(&a, b)| a <= b)
}

#[track_caller]
fn assert_is_front_of(search: &Search, points: &[Point]) {
    let unbeaten = points.iter().filter(|point| !points.iter().any(|other| beats(other, point)));
    let mut unbeaten: Vec<_> = unbeaten.cloned().collect();
    unbeaten.sort_by(|a, b| a.size().total_cmp(&b.size()));
    assert!(!unbeaten.is_empty());
    assert_eq!(search.front, unbeaten);
    assert_eq!(search.within_limits, points.len());
}

fn hardware(limits: Limits) -> Goals {
    Goals { limits, ..Goals::default() }
}

#[test]
fn the_front_is_exactly_the_unbeaten_designs() {
    for tech in ["sg13g2", "ecp5"] {
        let (search, points) = (explore(tech, Goals::default()), brute_force(tech, None));
        assert_is_front_of(&search, &points);
        assert!((3..points.len()).contains(&search.front.len()), "{}", search.front.len());
        assert_eq!(search.trained, 4);
    }
}

#[test]
fn limits_hold_and_spare_training() {
    let points = brute_force("sg13g2", Some(100.0));
    let most_bits = points.iter().map(|point| point.memory_bits).min().unwrap() * 5 / 4;
    let limits = Limits {
        memory_bits: Some(most_bits as f64),
        cycles_per_inference: Some(100.0),
        ..Limits::default()
    };
    let fits =
        |point: &&Point| point.memory_bits <= most_bits && point.cycles_per_inference <= 100.0;
    let search = explore("sg13g2", hardware(limits));
    assert_is_front_of(&search, &points.iter().filter(fits).cloned().collect::<Vec<_>>());
    assert!(search.trained < 4);
}

#[test]
fn a_limit_that_is_just_met_passes_and_one_just_missed_is_named() {
    let all = explore("sg13g2", Goals::default()).front;
    let (least, best) = (all[0].size(), all.iter().map(|point| point.accuracy).fold(0.0, f64::max));
    let area = |um2| hardware(Limits { area_um2: Some(um2), ..Limits::default() });
    assert_eq!(explore("sg13g2", area(least)).front, all[..1]);
    let accuracy = |share| Goals { accuracy: Some(share), ..Goals::default() };
    let front = explore("sg13g2", accuracy(best)).front;
    assert!(!front.is_empty() && front.iter().all(|point| point.accuracy == best));

    for (goals, figure, nearest, trained) in [
        (area(least - 1.0), Figure::AreaUm2, least, 0),
        (accuracy(best + 1e-6), Figure::Accuracy, best, 4),
    ] {
        let search = explore("sg13g2", goals);
        let misses: Vec<_> = search.misses.iter().map(|m| (m.limit.figure, m.nearest)).collect();
        assert_eq!(misses, [(figure, nearest)]);
        assert_eq!((search.front.len(), search.trained), (0, trained));
    }
}

#[test]
fn limits_that_bind_only_together_are_both_named() {
    let smallest = &explore("sg13g2", Goals::default()).front[0];
    let limits = Limits {
        area_um2: Some(smallest.size()),
        cycles_per_inference: Some(smallest.cycles_per_inference / 2.0),
        memory_bits: Some(1e9),
        ..Limits::default()
    };
    let misses = explore("sg13g2", hardware(limits)).misses;
    let figures: Vec<_> = misses.iter().map(|miss| miss.limit.figure).collect();
    assert_eq!(figures, [Figure::AreaUm2, Figure::CyclesPerInference]);
    assert_eq!(misses[1].design, smallest.name);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads_and_survives_its_file() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| explore("sg13g2", Goals::default()))
    });
    assert_eq!(one, three);
    let text = one.to_json();
    assert!(text.starts_with(htm_eval::SEARCH_MARK));
    assert_eq!(Search::from_json(&text).unwrap(), one);
    assert!(Search::from_json(&text.replace(&one.front[0].name, "../other")).is_err());
    assert!(Search::from_json(&text.replace("search\": 1", "search\": 2")).is_err());
}

#[test]
fn a_preset_is_among_its_own_legal_candidates() {
    for name in ["tiny", "usps-small"] {
        let base = Config::preset(name).unwrap();
        let candidates =
            Space::around(base.zeta().unwrap()).candidates(&base, Variant::Learning, None).unwrap();
        assert!(candidates.iter().all(|candidate| candidate.config.validate().is_ok()));
        assert!(candidates.iter().any(|candidate| candidate.config.id() == base.id()));
        let names: BTreeSet<_> = candidates.iter().map(|candidate| &candidate.name).collect();
        assert_eq!(names.len(), candidates.len());
    }
}

#[test]
fn an_impossible_pair_is_skipped_and_an_impossible_size_refused() {
    let capacities = |columns: &[usize], groups: &[usize]| {
        let space = Space { columns: columns.into(), groups: groups.into(), top_columns: vec![20] };
        let candidates = space.candidates(&base(), Variant::Learning, None)?;
        anyhow::Ok(candidates.iter().map(|c| c.capacity).collect::<BTreeSet<Capacity>>().len())
    };
    assert_eq!(capacities(&[5, 24], &[3, 12]).unwrap(), 3);
    for columns in [&[24, 50_000][..], &[0], &[usize::MAX], &[]] {
        assert!(capacities(columns, &[3]).is_err(), "{columns:?}");
    }
}

#[test]
fn every_kind_of_core_has_legal_designs_at_several_paces() {
    for preset in ["usps-fast", "thesis", "thesis-4level-small"] {
        let base = Config::preset(preset).unwrap();
        let given = Capacity::of(base.zeta().unwrap());
        let space =
            Space { columns: vec![32], groups: vec![16], top_columns: vec![given.top_columns] };
        let candidates = space.candidates(&base, Variant::Learning, None).unwrap();
        candidates.iter().for_each(|candidate| candidate.config.validate().unwrap());
        let names: BTreeSet<_> = candidates.iter().map(|candidate| &candidate.name).collect();
        assert!(names.len() == candidates.len() && names.len() >= 3, "{preset}: {names:?}");
    }
    let linear = Config::preset("usps-fast").unwrap();
    let refusal = space().candidates(&linear, Variant::Learning, None).unwrap_err();
    assert!(refusal.to_string().contains("not --top-columns"));
}
