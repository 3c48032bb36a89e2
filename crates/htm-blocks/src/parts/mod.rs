//! Pieces of logic that several blocks are made of.

pub mod numbers;
pub mod slots;
pub mod table;
pub mod tree;
pub mod walk;
pub mod wiring;
pub mod word_scan;
