//! The top module's ports, as Verilator declares them in the model's header.

use crate::{Error, Result};

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
    /// Both ways.
    Inout,
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// Its name in Verilog.
    pub name: String,
    /// Which way it points.
    pub direction: Direction,
    /// Its bits.
    pub width: usize,
    /// Its name in C++.
    pub(crate) member: String,
}

impl Port {
    /// The size of the C++ variable that holds it.
    pub(crate) fn bytes(&self) -> usize {
        match self.width {
            ..=64 => self.width.div_ceil(8).next_power_of_two(),
            _ => self.width.div_ceil(32) * 4,
        }
    }
}

/// Reads the header's section of ports, whose lines are like `VL_IN8(&name,7,0);`.
pub(crate) fn parse(header: &str) -> Result<Vec<Port>> {
    let section = header.lines().map(str::trim).skip_while(|line| *line != "// PORTS");
    let declarations =
        section.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("//"));
    let refusal = |line| format!("a port of the top module is not a plain vector: {line}");
    declarations.map(|line| port(line).ok_or_else(|| Error::Unsupported(refusal(line)))).collect()
}

fn port(line: &str) -> Option<Port> {
    let kinds = [
        ("VL_INOUT", Direction::Inout),
        ("VL_IN", Direction::Input),
        ("VL_OUT", Direction::Output),
    ];
    let (_, direction) = kinds.into_iter().find(|(prefix, _)| line.starts_with(prefix))?;
    let mut fields = line.split_once("(&")?.1.strip_suffix(");")?.split(',');
    let member = fields.next().filter(|member| !member.contains('['))?;
    let mut bound = || fields.next()?.trim().parse::<isize>().ok();
    let width = bound()?.abs_diff(bound()?) + 1;
    Some(Port { name: verilog_name(member)?, direction, width, member: member.to_owned() })
}

/// Undoes Verilator's escapes: `__SYM__` before a C++ keyword, and `__0` with two hex digits.
fn verilog_name(member: &str) -> Option<String> {
    let mut pieces = member.trim_start_matches("__SYM__").split("__0");
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        name.push(u8::from_str_radix(code, 16).ok()?.into());
        name.push_str(rest);
    }
    Some(name)
}
