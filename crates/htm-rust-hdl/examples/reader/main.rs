//! Simulates a rust_hdl design that holds an HTM core, and prints the Verilog of the whole.
//!
//! `cargo run -p htm-rust-hdl --example reader > reader.v`

mod bench;
mod design;

use std::io::{Write, stdout};

use anyhow::Result;
use htm_data::{Sdigit, Variation};
use htm_rust_hdl::Config;
use rust_hdl::prelude::*;

fn main() -> Result<()> {
    let config = Config::preset("tiny")?;
    let digits = Sdigit { variation: Variation::MILD, ..Sdigit::new(16, 16, 10) };
    let (train, test) = (digits.train(100, 1)?, digits.test(10, 1)?);
    for (reading, label) in bench::run::<32, 32>(&config, &train, &test)?.iter().zip(test.labels()?)
    {
        eprintln!("shown {label}, read {}, packet {:02x?}", reading.digit, reading.packet);
    }

    let mut design = design::Reader::<32, 32>::new(&config)?;
    design.connect_all();
    Ok(stdout().write_all(generate_verilog(&design).as_bytes())?)
}
