//! The agent's parts, in worlds small enough to reason about.

use htm_experiments::agent::drives::{self, Goal};
use htm_experiments::agent::*;
use htm_experiments::{Engine, Subject, built_in_config};

fn model(engine: Engine) -> CoreModel {
    CoreModel::new(Subject::new(&built_in_config("agent-routes").unwrap(), engine).unwrap())
        .unwrap()
}

/// A lock that opens on three right digits in a row. A wrong one starts it again.
struct Lock(usize);

impl World for Lock {
    fn actions(&self) -> Action {
        3
    }

    fn restart(&mut self) {
        self.0 = 0;
    }

    fn act(&mut self, action: Action) -> Outcome {
        self.0 = if action == [2, 0, 1][self.0] { self.0 + 1 } else { 0 };
        if self.0 == 3 { Outcome::Success } else { Outcome::Ongoing }
    }
}

struct Clicks;

impl Senses<Lock> for Clicks {
    fn sense(&self, lock: &Lock) -> Percept {
        Percept { place: lock.0 as Place, thing: (lock.0 == 3).into() }
    }
}

struct Burglar;

impl Utility for Burglar {
    fn worth(&self, prospect: Prospect) -> i32 {
        match prospect {
            Prospect::Unknown => 10,
            Prospect::Known(percept) => 100 * i32::from(percept.thing),
        }
    }

    fn most(&self) -> i32 {
        100
    }
}

fn pick_the_lock(engine: Engine) -> ([Episode; 2], htm_experiments::Work) {
    let mut agent = Planner::new(model(engine), Burglar, 1);
    let episodes = [50; 2].map(|limit| episode(&mut Lock(0), &Clicks, &mut agent, limit).unwrap());
    (episodes, agent.into_model().finish().unwrap())
}

#[test]
fn the_world_the_senses_and_the_utility_can_be_replaced() {
    let ([first, second], _) = pick_the_lock(Engine::Model);
    assert!(first.steps() > 3);
    assert_eq!((second.outcome, second.steps()), (Outcome::Success, 3));
}

#[test]
fn the_hardware_acts_as_the_model_does() {
    let ((episodes, work), (expected, _)) =
        (pick_the_lock(Engine::Sim), pick_the_lock(Engine::Model));
    assert_eq!(episodes, expected);
    assert!(work.cycles > work.steps);
}

#[test]
fn the_core_knows_what_it_was_taught_and_no_more() {
    let mut model = model(Engine::Model);
    model.learn_move(3, 1, 4).unwrap();
    model.learn_move(4, 2, 9).unwrap();
    let asked = [(3, 1), (4, 2), (3, 2), (4, 1), (5, 1)];
    let answers = asked.map(|(from, action)| model.destination(from, action).unwrap());
    assert_eq!(answers, [Some(4), Some(9), None, None, None]);

    // A door has closed.
    model.learn_move(3, 1, 3).unwrap();
    assert_eq!(model.destination(3, 1).unwrap(), Some(3));
}

#[test]
fn a_new_planner_on_a_trained_core_takes_the_shortest_way_at_once() {
    let core = Subject::new(&built_in_config("agent").unwrap(), Engine::Model).unwrap();
    let mut agent = Planner::new(CoreModel::new(core).unwrap(), drives::seeker(), 1);
    let mut world = Grid::maze(1);
    for _ in 0..12 {
        episode(&mut world, &Gps, &mut agent, 1000).unwrap();
    }
    let mut heir = Planner::new(agent.into_model(), Goal { thing: Grid::GOAL, worth: 100 }, 2);
    assert_eq!(episode(&mut world, &Gps, &mut heir, 1000).unwrap().steps(), world.shortest());
}

#[test]
fn two_demonstrated_routes_are_joined_where_they_meet() {
    let mut world = Grid::parse("A...\n##.#\n##.a", 1).unwrap();
    let mut agent = Planner::new(model(Engine::Model), Goal { thing: Grid::GOAL, worth: 100 }, 1);
    // The way past the junction is shown far more often than the way from it to the goal.
    let mut routes = vec![(0, vec![1, 1, 1]); 20];
    routes.push((2, vec![2, 2, 1]));
    for (unseen, actions) in routes {
        world.restart();
        (0..unseen).for_each(|_| assert_eq!(world.act(1), Outcome::Ongoing));
        agent.start(Gps.sense(&world), world.actions()).unwrap();
        for action in actions {
            let outcome = world.act(action);
            agent.observe(action, Gps.sense(&world), outcome).unwrap();
        }
    }
    let own = episode(&mut world, &Gps, &mut agent, 20).unwrap();
    assert_eq!((own.outcome, own.steps()), (Outcome::Success, 5));
}

#[test]
fn a_core_that_is_too_small_names_the_key_to_raise() {
    let mut model = model(Engine::Model);
    for (error, key) in [
        (model.learn_move(0, 0, 16), "fields.0.buckets"),
        (model.learn_move(0, 4, 1), "fields.1.buckets"),
        (model.learn_thing(&[0], 4), "classifier.classes"),
    ] {
        assert!(error.unwrap_err().to_string().contains(key), "{key}");
    }
    let other = Subject::new(&built_in_config("lorenz").unwrap(), Engine::Model).unwrap();
    assert!(CoreModel::new(other).is_err());
}

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    for (map, cause) in [
        ("", "needs a start"),
        ("A.", "needs a goal a"),
        ("A#a", "no way"),
        ("Aa\n.?", "line 2"),
        ("AaA", "a second A"),
        (&".".repeat(2000), "at most 1024"),
    ] {
        assert!(Grid::parse(map, 1).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert_eq!(Grid::parse("A#a \r\n...\r\n", 1).unwrap().shortest(), 4);
}
