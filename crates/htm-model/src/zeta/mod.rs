//! The zeta image classifier. Each block is a module of its own, usable alone.

pub mod belief;
pub mod column_memory;
mod distance;
mod group_columns;
pub mod grouping;
mod level;
mod model;
mod nearest;
mod node;
pub mod pcg;
pub mod pcw;
pub mod scan;
mod spatial;
pub mod tam;
mod top;
pub mod top_columns;
mod training;
pub mod window;

pub use level::table_prefix;
pub use model::{Classification, ZetaModel};
pub use nearest::nearest_neighbour;
pub use top::TopStep;
pub use training::{Phase, Progress, TrainingStats};

/// The index of the least item; the lowest index on a tie.
fn arg_min<T: Ord>(items: impl IntoIterator<Item = (usize, T)>) -> Option<usize> {
    items.into_iter().min_by(|a, b| a.1.cmp(&b.1)).map(|(index, _)| index)
}

/// The index of the greatest item; the lowest index on a tie.
fn arg_max<T: Ord>(items: impl IntoIterator<Item = (usize, T)>) -> Option<usize> {
    arg_min(items.into_iter().map(|(index, item)| (index, std::cmp::Reverse(item))))
}
