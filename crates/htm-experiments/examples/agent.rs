//! A grid-world agent whose model of the world is a streaming core.

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use htm_experiments::studies::{forage, fork, maze, mirror, tune};
use htm_experiments::{Options, run};

/// A grid-world agent whose model of the world is a streaming core.
#[derive(Parser)]
struct Arguments {
    #[arg(value_enum, default_value = "maze")]
    task: Task,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Task {
    /// Learn a random maze, and recover when the goal moves.
    Maze,
    /// Take the arm of a fork that suits the way in.
    Fork,
    /// Repeat a demonstrated route.
    Mirror,
    /// Reach the goal without starving.
    Forage,
    /// Search for the best settings of Q-learning.
    Tune,
}

fn main() -> ExitCode {
    let Arguments { task, options } = Arguments::parse();
    let study = match task {
        Task::Maze => maze::study,
        Task::Fork => fork::study,
        Task::Mirror => mirror::study,
        Task::Forage => forage::study,
        Task::Tune => tune,
    };
    run(&options, study)
}
