//! A cycle-accurate two-state simulator of the lane-typed netlist.
//!
//! The design is flattened into one graph, split into jobs that run only when their inputs have
//! changed, and compiled to SIMD machine code with Cranelift.
//!
//! ```
//! use netlist::{Builder, RESET, Ty};
//! use netlist_sim::Simulator;
//!
//! let m = Builder::new("total", "Adds up four bytes a cycle.");
//! let bytes = m.input("bytes", Ty::unsigned(8).lanes(4));
//! let total = m.register_reset("total", Ty::unsigned(16), 0);
//! total.set(total + bytes.sum().resize(16));
//! m.output("total", total);
//!
//! let mut sim = Simulator::new(&m.finish()?)?;
//! let [reset, bytes, total] = [RESET, "bytes_i", "total_o"].map(|name| sim.port(name).unwrap());
//! sim.tick();
//! sim.set(reset, 1);
//! sim.set_lanes(bytes, &[1, 2, 3, 4]);
//! sim.tick();
//! sim.tick();
//! assert_eq!(sim.get(total), 20);
//! # anyhow::Ok(())
//! ```

mod activity;
mod arena;
mod code;
mod coverage;
mod emit;
mod flatten;
mod graph;
mod hierarchy;
mod layout;
mod nets;
mod program;
mod schedule;
mod simulator;
mod tasks;
mod waveform;

pub use activity::{Activity, MemoryActivity, SignalActivity};
pub use coverage::Coverage;
pub use simulator::{PortId, PortInfo, Simulator};
