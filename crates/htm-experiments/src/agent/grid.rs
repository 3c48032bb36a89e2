//! A world of tiles, with four moves.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Action, Outcome, Percept, Place, Senses, Thing, World};

const MOST_TILES: usize = 1024;
const MOVES: [(i32, i32); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];
const MAZE_SIDE: i32 = 8;
const MAZE_TILES: usize = 48;

/// Free tiles, numbered in reading order. The actions are north, east, south and west, and a move
/// into a wall stays in place.
#[derive(Clone, Debug)]
pub struct Grid {
    neighbours: Vec<[Place; 4]>,
    /// Each start, and its goal.
    tasks: Vec<(Place, Place)>,
    food: Vec<Place>,
    task: usize,
    at: Place,
    random: ChaCha8Rng,
}

impl Grid {
    /// An empty tile.
    pub const NOTHING: Thing = 0;
    /// Ends the episode with success.
    pub const GOAL: Thing = 1;
    /// The goal of another start. It ends the episode with failure.
    pub const TRAP: Thing = 2;
    /// It never runs out.
    pub const FOOD: Thing = 3;

    /// Reads a map: `#` is a wall, `.` is free and `*` is food. A capital letter is a start, and
    /// the same small letter its goal. The seed picks each episode's start.
    pub fn parse(map: &str, seed: u64) -> Result<Grid> {
        let (mut tiles, mut marks) = (Vec::new(), Vec::new());
        for (row, line) in (0..).zip(map.lines()) {
            for (column, mark) in (0..).zip(line.trim_end().chars()).filter(|it| it.1 != '#') {
                if !(mark.is_ascii_alphabetic() || ".*".contains(mark)) {
                    bail!("line {} of the map has {mark:?}; use #, ., * and letters", row + 1);
                }
                let is_repeated = mark.is_ascii_alphabetic() && marks.contains(&mark);
                ensure!(!is_repeated, "line {} of the map has a second {mark}", row + 1);
                ensure!(tiles.len() < MOST_TILES, "a map has at most {MOST_TILES} free tiles");
                tiles.push((row, column));
                marks.push(mark);
            }
        }
        let mut grid = Grid::of_tiles(&tiles, ChaCha8Rng::seed_from_u64(seed));
        for (place, &mark) in (0..).zip(&marks) {
            if mark == '*' {
                grid.food.push(place);
            } else if mark.is_ascii_uppercase() {
                let small = mark.to_ascii_lowercase();
                let goal = marks.iter().position(|&it| it == small);
                let goal = goal.with_context(|| format!("start {mark} needs a goal {small}"))?;
                grid.tasks.push((place, goal as Place));
                let is_reachable = grid.distances(place)[goal].is_some();
                ensure!(is_reachable, "no way leads from {mark} to {small}");
            }
        }
        ensure!(!grid.tasks.is_empty(), "the map needs a start and its goal, such as A and a");
        Ok(grid)
    }

    /// A random maze of 8 x 8 with 48 free tiles, all joined. The goal is as far from the start as
    /// a tile can be.
    pub fn maze(seed: u64) -> Grid {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut all: Vec<_> =
            (0..MAZE_SIDE.pow(2)).map(|n| (n / MAZE_SIDE, n % MAZE_SIDE)).collect();
        loop {
            all.shuffle(&mut random);
            all[..MAZE_TILES].sort_unstable();
            let mut grid = Grid::of_tiles(&all[..MAZE_TILES], random.clone());
            let distances = grid.distances(0);
            if !distances.contains(&None) {
                let farthest = (0..MAZE_TILES).max_by_key(|&tile| distances[tile]);
                grid.tasks.push((0, farthest.unwrap_or(0) as Place));
                return grid;
            }
        }
    }

    fn of_tiles(tiles: &[(i32, i32)], random: ChaCha8Rng) -> Grid {
        let around = |(tile, &(row, column)): (usize, &(i32, i32))| {
            let reached = |(down, right)| tiles.binary_search(&(row + down, column + right));
            MOVES.map(|step| reached(step).unwrap_or(tile) as Place)
        };
        let neighbours = tiles.iter().enumerate().map(around).collect();
        Grid { neighbours, tasks: Vec::new(), food: Vec::new(), task: 0, at: 0, random }
    }

    /// The steps of the best episode from the present start.
    pub fn shortest(&self) -> usize {
        let (start, goal) = self.tasks[self.task];
        self.distances(start)[usize::from(goal)].unwrap_or(0)
    }

    /// Moves the present goal to a random remote tile, if there is one.
    pub fn move_goal(&mut self) {
        if let Some(tile) = self.remote_tile() {
            self.tasks[self.task].1 = tile;
        }
    }

    /// Puts food on a random remote tile, if there is one.
    pub fn add_food(&mut self) {
        let tile = self.remote_tile();
        self.food.extend(tile);
    }

    /// A tile off every shortest way, and at least a third of one from the start and the goal.
    fn remote_tile(&mut self) -> Option<Place> {
        let ((start, goal), shortest) = (self.tasks[self.task], self.shortest());
        let (from_start, from_goal) = (self.distances(start), self.distances(goal));
        let is_remote = |&tile: &usize| {
            let legs = from_start[tile].zip(from_goal[tile]);
            legs.is_some_and(|(out, on)| out + on > shortest && 3 * out.min(on) >= shortest)
        };
        let remote: Vec<_> = (0..self.neighbours.len()).filter(is_remote).collect();
        remote.choose(&mut self.random).map(|&tile| tile as Place)
    }

    /// The steps to each tile that can be reached. No way leads on from a goal.
    fn distances(&self, from: Place) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.neighbours.len()];
        let mut queue = VecDeque::from([(from, 0)]);
        while let Some((tile, distance)) = queue.pop_front() {
            let slot = &mut distances[usize::from(tile)];
            if slot.is_none() {
                *slot = Some(distance);
                if tile == from || !self.is_a_goal(tile) {
                    queue.extend(self.neighbours[usize::from(tile)].map(|it| (it, distance + 1)));
                }
            }
        }
        distances
    }

    fn is_a_goal(&self, tile: Place) -> bool {
        self.tasks.iter().any(|&(_, goal)| goal == tile)
    }

    fn thing(&self) -> Thing {
        match self.at {
            at if at == self.tasks[self.task].1 => Grid::GOAL,
            at if self.is_a_goal(at) => Grid::TRAP,
            at if self.food.contains(&at) => Grid::FOOD,
            _ => Grid::NOTHING,
        }
    }
}

impl World for Grid {
    fn actions(&self) -> Action {
        MOVES.len() as Action
    }

    fn restart(&mut self) {
        // With one start nothing is drawn, so where the goal moves never depends on the agent.
        if self.tasks.len() > 1 {
            self.task = self.random.random_range(0..self.tasks.len());
        }
        self.at = self.tasks[self.task].0;
    }

    fn act(&mut self, action: Action) -> Outcome {
        let around = self.neighbours[usize::from(self.at)];
        self.at = around.get(usize::from(action)).copied().unwrap_or(self.at);
        match self.thing() {
            Grid::GOAL => Outcome::Success,
            Grid::TRAP => Outcome::Failure,
            _ => Outcome::Ongoing,
        }
    }
}

/// Senses the number of the tile and what is on it, and nothing of the tiles around.
#[derive(Clone, Copy, Debug)]
pub struct Gps;

impl Senses<Grid> for Gps {
    fn sense(&self, world: &Grid) -> Percept {
        Percept { place: world.at, thing: world.thing() }
    }
}
