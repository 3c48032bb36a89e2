//! A single-port RAM made of SRAM macros.

use htm_budget::liberty::{Control, SramMacro};
use htm_budget::packing::{Column, MacroPacking};
use netlist::CLOCK;
use netlist_verilog::MemoryWrapper;

use super::{Slice, address_bits, module, part, select, write_data};

/// Unused inputs with these in their names rest at 1: IHP's delay trim, which must be 1, and the
/// active-low enables of further ports. All others rest at 0.
const TIED_HIGH: [&str; 5] = ["dly", "csb", "ceb", "cen", "web"];

/// Every input of a macro, and its bits.
pub(crate) fn inputs(sram: &SramMacro) -> Vec<(&str, usize)> {
    let pins = &sram.pins;
    let mut inputs =
        vec![(&pins.clock, 1), (&pins.address, pins.address_bits), (&pins.write_data, sram.bits)];
    let controls = pins.enable.iter().chain([&pins.write]).chain(&pins.read);
    inputs.extend(controls.map(|pin| (&pin.name, 1)));
    inputs.extend(pins.mask.iter().map(|pin| (&pin.name, sram.mask_bits)));
    inputs.extend(pins.other_inputs.iter().map(|(name, bits)| (name, *bits)));
    inputs.into_iter().map(|(name, bits)| (name.as_str(), bits)).collect()
}

pub(super) fn bind(wrapper: &MemoryWrapper, packing: &MacroPacking) -> String {
    let (last_address_bit, last_bit) =
        (address_bits(wrapper) - 1, wrapper.banks * wrapper.row_bits - 1);
    let mut body = format!("  wire [{last_bit}:0] word;\n");
    if packing.columns.iter().any(|column| column.stack.len() > 1) {
        body += &format!(
            "  reg [{last_address_bit}:0] address_q;\n  \
             always @(posedge {CLOCK}) if (reading) address_q <= address_i;\n"
        );
    }
    for column in &packing.columns {
        let (mut slices, mut first) = (Vec::new(), 0);
        for sram in &column.stack {
            let output = format!("bit{}_word{first}", column.first_bit);
            let mut slice = Slice { first, bits: sram.pins.address_bits, output };
            body += &place(wrapper, column, sram, &slice);
            slice.output = part(&slice.output, 0, column.bits);
            slices.push(slice);
            first += sram.words;
        }
        let bits = part("word", column.first_bit, column.bits);
        body += &format!("  assign {bits} = {};\n", select(&slices, "address_q"));
    }
    // Only a macro with a read enable of its own can be trusted to hold its output.
    body += &match packing.macros().all(|sram| sram.pins.read.is_some()) {
        true => "\n  assign read_data_o = word;\n".to_owned(),
        false => format!(
            "\n  reg fresh_q;\n  reg [{last_bit}:0] held_q;\n  \
             always @(posedge {CLOCK}) {{fresh_q, held_q}} <= {{reading, read_data_o}};\n  \
             assign read_data_o = fresh_q ? word : held_q;\n"
        ),
    };
    module(wrapper, "A single-port RAM made of SRAM macros.", &body)
}

fn place(wrapper: &MemoryWrapper, column: &Column, sram: &SramMacro, slice: &Slice) -> String {
    let (pins, row_bits) = (&sram.pins, wrapper.row_bits);
    let (low, end) = (column.first_bit, column.first_bit + column.bits);
    let banks = low / row_bits..end.div_ceil(row_bits);
    let here = slice.and_is_addressed(wrapper);
    let writes = format!("(|{}){here}", part("write_enable_i", banks.start, banks.len()));
    let control = |pin: &Control, active: String| {
        format!(".{}({})", pin.name, if pin.active_low { format!("~({active})") } else { active })
    };

    let address = address_bits(wrapper).min(slice.bits);
    let data = banks.clone().map(|bank| {
        let from = low.max(bank * row_bits);
        write_data(wrapper, from, end.min((bank + 1) * row_bits) - from)
    });
    let mut connections = vec![
        format!(".{}({CLOCK})", pins.clock),
        format!(
            ".{}({})",
            pins.address,
            join([part("address_i", 0, address)], slice.bits - address)
        ),
        format!(".{}({})", pins.write_data, join(data, sram.bits - column.bits)),
        format!(".{}({})", pins.read_data, slice.output),
        control(&pins.write, writes.clone()),
    ];
    let reads = format!("reading{here}");
    connections.extend(pins.enable.iter().map(|pin| control(pin, format!("{reads} | {writes}"))));
    connections.extend(pins.read.iter().map(|pin| control(pin, reads.clone())));
    if let Some(pin) = &pins.mask {
        let granules: Vec<_> = (low..end).step_by(sram.bits.div_ceil(sram.mask_bits)).collect();
        let runs = granules.chunk_by(|a, b| a / row_bits == b / row_bits).map(|run| {
            let enable = format!("write_enable_i[{}]", run[0] / row_bits);
            format!("{{{}{{{}}}}}", run.len(), if banks.len() > 1 { &enable } else { "1'b1" })
        });
        connections.push(control(pin, join(runs, sram.mask_bits - granules.len())));
    }
    for (name, bits) in &pins.other_inputs {
        let level = u8::from(TIED_HIGH.iter().any(|word| name.to_lowercase().contains(word)));
        connections.push(format!(".{name}({{{bits}{{1'b{level}}}}})"));
    }
    let (output, connections) = (&slice.output, connections.join(",\n    "));
    format!(
        "\n  wire [{}:0] {output};\n  {} sram_{output} (\n    {connections}\n  );\n",
        sram.bits - 1,
        sram.name
    )
}

/// The parts, lowest first, under `zeros` zeros.
fn join(parts: impl IntoIterator<Item = String>, zeros: usize) -> String {
    let padding = (zeros > 0).then(|| format!("{zeros}'d0"));
    let mut parts: Vec<_> = parts.into_iter().chain(padding).collect();
    parts.reverse();
    format!("{{{}}}", parts.join(", "))
}
