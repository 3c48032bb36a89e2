//! Memory, area, cycle and energy estimates that need no external tool.

pub mod liberty;
pub mod packing;
