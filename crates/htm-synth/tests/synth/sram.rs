//! Liberty files for made-up SRAM macros.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub const ACCESS_NS: f64 = 7.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Pins {
    /// IHP's, with a bit mask and a test port.
    IhpMasked,
    /// IHP's, with neither.
    IhpPlain,
    /// OpenRAM's: active-low select and write, a byte mask, and no read enable.
    OpenRam,
}

/// Writes the file of a macro named `sram_WORDSxBITS`, whose area is its number of bits.
pub fn write(folder: &Path, pins: Pins, address_bits: usize, bits: usize) -> Result<PathBuf> {
    let name = format!("sram_{}x{bits}", 1 << address_bits);
    let [clock, address, data_in, data_out] = match pins {
        Pins::OpenRam => ["clk0", "addr0", "din0", "dout0"],
        _ => ["A_CLK", "A_ADDR", "A_DIN", "A_DOUT"],
    };
    let (singles, mask): (&[_], _) = match pins {
        Pins::IhpMasked => {
            (&["A_MEN", "A_WEN", "A_REN", "A_DLY", "A_BIST_EN"], Some(("A_BM", bits)))
        }
        Pins::IhpPlain => (&["A_MEN", "A_WEN", "A_REN", "A_DLY"], None),
        Pins::OpenRam => (&["csb0", "web0"], Some(("wmask0", bits / 8))),
    };
    let timing = |kind: &str, tables: &[(&str, f64)]| {
        let tables =
            tables.iter().map(|(name, ns)| format!("{name} (scalar) {{ values (\"{ns}\"); }}\n"));
        let tables: String = tables.collect();
        format!("timing () {{\nrelated_pin : \"{clock}\";\ntiming_type : {kind};\n{tables}}}\n")
    };
    let setup = timing("setup_rising", &[("rise_constraint", 0.5), ("fall_constraint", 0.5)]);
    let input = format!("direction : input;\ncapacitance : 0.01;\n{setup}");
    let access = timing(
        "rising_edge",
        &[
            ("cell_rise", ACCESS_NS),
            ("cell_fall", ACCESS_NS),
            ("rise_transition", 0.1),
            ("fall_transition", 0.1),
        ],
    );
    let writes = format!("memory_write () {{ address : {address}; clocked_on : {clock}; }}\n");
    let reads = format!("memory_read () {{ address : {address}; }}\n");
    let mut buses = vec![
        (address, address_bits, input.clone()),
        (data_in, bits, input.clone() + &writes),
        (data_out, bits, format!("direction : output;\n{reads}{access}")),
    ];
    buses.extend(mask.map(|(name, bits)| (name, bits, input.clone())));

    let (mut types, mut body) = (String::new(), String::new());
    for (bus, bits, attributes) in buses {
        types += &format!(
            "type ({bus}_type) {{ base_type : array; data_type : bit; bit_width : {bits}; \
             bit_from : {}; bit_to : 0; downto : true; }}\n",
            bits - 1
        );
        body += &format!("bus ({bus}) {{\nbus_type : {bus}_type;\n{attributes}}}\n");
    }
    singles.iter().for_each(|pin| body += &format!("pin ({pin}) {{\n{input}}}\n"));
    let thresholds = [("input", 50), ("output", 50), ("slew_lower", 20), ("slew_upper", 80)].map(
        |(kind, at)| {
            format!("{kind}_threshold_pct_rise : {at};\n{kind}_threshold_pct_fall : {at};\n")
        },
    );
    let text = format!(
        "library ({name}) {{\ndelay_model : table_lookup;\ntime_unit : \"1ns\";\n\
         capacitive_load_unit (1, pf);\n{}{types}cell ({name}) {{\narea : {};\n\
         memory () {{ type : ram; address_width : {address_bits}; word_width : {bits}; }}\n\
         pin ({clock}) {{ direction : input; clock : true; capacitance : 0.01; }}\n{body}}}\n}}\n",
        thresholds.concat(),
        bits << address_bits,
    );
    let path = folder.join(name + ".lib");
    fs::write(&path, text)?;
    Ok(path)
}
