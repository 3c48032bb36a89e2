//! Every piece of Verilog that rust_hdl's syntax tree cannot express. `docs/verilog.md` lists them.

use std::ops::Range;

use netlist::{CLOCK, Ty};

use crate::index::Index;

/// Verilator takes a longer replication for a mistake.
const LONGEST_REPLICATION: usize = 8192;

/// Words that some tool obeys at the start of a comment.
const DIRECTIVES: &str = "\
    altera ambit cadence conformal coverage exemplar full_case leda lint parallel_case pragma psl \
    rtl_synthesis spyglass surelint synopsys synplify synthesis translate vcs verible verilator \
    verilint verilog xilinx xst yosys";

/// A sized literal of one lane.
pub(crate) fn literal(ty: Ty, bits: u64) -> String {
    let (width, value) = (ty.width, ty.value(bits));
    let sign = if ty.signed { "s" } else { "" };
    match value {
        _ if width == 1 => format!("1'{sign}b{bits}"),
        0..=0xffff => format!("{width}'{sign}d{value}"),
        // The most negative value has no positive twin of the same width.
        -0xffff..0 if value > ty.min() => format!("-{width}'sd{}", -value),
        _ => format!("{width}'{sign}h{bits:x}"),
    }
}

pub(crate) fn zeros(width: usize) -> String {
    match width {
        1 => "1'b0".to_owned(),
        ..=LONGEST_REPLICATION => format!("{width}'d0"),
        _ => replication(width, "1'b0"),
    }
}

/// The first part is the most significant.
pub(crate) fn concatenation(parts: &[String]) -> String {
    format!("{{{}}}", parts.join(", "))
}

pub(crate) fn replication(count: usize, part: &str) -> String {
    if count <= LONGEST_REPLICATION {
        return format!("{{{count}{{{part}}}}}");
    }
    let blocks = replication(count / LONGEST_REPLICATION, &replication(LONGEST_REPLICATION, part));
    match count % LONGEST_REPLICATION {
        0 => blocks,
        rest => concatenation(&[blocks, replication(rest, part)]),
    }
}

pub(crate) fn conditional(select: &str, on_true: &str, on_false: &str) -> String {
    format!("{select} ? {on_true} : {on_false}")
}

pub(crate) fn logical_not(operand: &str) -> String {
    format!("!{operand}")
}

pub(crate) fn arithmetic_shift(value: &str, amount: &str) -> String {
    format!("{value} >>> {amount}")
}

/// What stands between the brackets of a bit or part select.
pub(crate) fn range(low: &Index, width: usize) -> String {
    match low.constant() {
        _ if width == 1 => low.to_string(),
        Some(low) => format!("{}:{low}", low + width - 1),
        None => format!("{low} +: {width}"),
    }
}

/// An array's name in its declaration.
pub(crate) fn array(name: &str, length: usize) -> String {
    format!("{name} [0:{}]", length - 1)
}

pub(crate) fn localparam(name: &str, width: usize, signed: bool, value: &str) -> String {
    let sign = if signed { " signed" } else { "" };
    format!("localparam{sign} [{}:0] {name} = {value};", width - 1)
}

pub(crate) fn genvar(name: &str) -> String {
    format!("genvar {name};")
}

/// Makes a blocking assignment a continuous one.
pub(crate) fn continuous(assignment: &str) -> String {
    format!("assign {assignment}")
}

/// Makes a block of blocking assignments a clocked one.
pub(crate) fn clocked(block: &str) -> String {
    format!("always @(posedge {CLOCK}) {}", block.replace(" = ", " <= "))
}

/// The arm that ends every `case`, as rust_hdl's label and as it is finally written.
pub(crate) const DEFAULT_ARM: (&str, &str) = ("default", "default: ;");

pub(crate) fn generate_loop(label: &str, i: &str, passes: Range<usize>, body: &str) -> String {
    let Range { start, end } = passes;
    let header = format!("for ({i} = {start}; {i} < {end}; {i} = {i} + 1) begin : {label}");
    format!("generate\n{header}\n{body}\nend\nendgenerate")
}

/// Makes a misspelt name an error in this file, and leaves the next file as it was.
pub(crate) fn without_implicit_nets(module: &str) -> String {
    format!("`default_nettype none\n\n{module}\n\n`default_nettype wire\n")
}

/// One line of any text as a comment that no tool obeys.
pub(crate) fn comment(line: &str) -> String {
    let mut text = String::new();
    for c in line.trim_end().chars() {
        match c {
            '`' => text.push('\''),
            '\t' => text.push(' '),
            ' '..='~' => text.push(c),
            _ => text.extend(c.escape_unicode()),
        }
    }
    let text = text.replace("/*", "/ *").replace("*/", "* /").replace("//", "/ /");
    let start = text.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_lowercase();
    if DIRECTIVES.split(' ').any(|word| start.starts_with(word)) || text.ends_with('\\') {
        return format!("// Note: \"{text}\"");
    }
    format!("// {text}").trim_end().to_owned()
}

/// The start of a `.vlt` file.
pub(crate) const VERILATOR_SETTINGS: &str = "\
    `verilator_config\n\
    // Lets all copies of a repeated module share their compiled code.\n";

/// Lines of a `.vlt` file. Verilator would otherwise fold each copy's inputs into its logic.
pub(crate) fn shared_code<'a>(module: &str, inputs: impl Iterator<Item = &'a str>) -> String {
    let keep = |input| format!("public_flat_rd -module \"{module}\" -var \"{input}\"\n");
    format!("no_inline -module \"{module}\"\n{}", inputs.map(keep).collect::<String>())
}
