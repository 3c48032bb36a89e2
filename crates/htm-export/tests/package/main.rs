//! The package as its users meet it: on disk, and in the tools that read it.

mod cla;
mod driver;
mod folder;
mod fresh;
mod models;
mod support;
mod testbench;
mod text;
mod tools;
