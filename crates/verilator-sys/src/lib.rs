//! Builds Verilog with Verilator and runs it in this process.
//!
//! [`Model::build`] compiles the Verilog and a small `extern "C"` shim into a shared object, or
//! finds it in the cache, and loads it. Each [`Instance`] is an independent copy of the design.
//!
//! ```
//! use verilator_sys::{Model, Options, Source};
//!
//! let text = "module count(input clk, input [7:0] step, output reg [7:0] total);
//!               always @(posedge clk) total <= total + step;
//!             endmodule";
//! let model = Model::build(&[Source::new("count.v", text)], "count", &Options::default())?;
//! let [clk, step, total] = [model.port("clk")?, model.port("step")?, model.port("total")?];
//! let mut counter = model.instance()?;
//! counter.set(step, 3);
//! counter.tick(clk)?;
//! counter.tick(clk)?;
//! assert_eq!(counter.get(total), 6);
//! # Ok::<(), verilator_sys::Error>(())
//! ```

mod cache;
mod compile;
mod error;
mod model;
mod options;
mod ports;
mod source;
mod tools;

pub use compile::lint;
pub use error::{Error, Result};
pub use model::{Instance, Model, PortId, PowerUp};
pub use options::{Options, Profile, TraceFormat};
pub use ports::{Direction, Port};
pub use source::Source;
pub use tools::tool_versions;
