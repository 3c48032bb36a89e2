//! The bus shell that every core family shares.

pub mod axi_lite;
pub mod register_file;
pub mod register_map;
pub mod result_writer;
pub mod state_port;
pub mod state_table;
