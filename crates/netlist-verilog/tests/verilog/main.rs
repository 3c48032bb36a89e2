//! The emitted Verilog against the netlist simulator, in Verilator, Icarus and Yosys.

mod circuits;
mod clocked;
mod operators;
mod text;
mod tools;
