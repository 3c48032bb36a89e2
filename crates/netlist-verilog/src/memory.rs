//! The wrapper module around each shape of memory.

use netlist::{CLOCK, Design, Direction, Memory, MemoryRead, Module, SignalId, index_bits};
use rust_hdl::core::ast::{
    VerilogBlockOrConditional as Else, VerilogOp, VerilogOpUnary, VerilogStatement,
};

use crate::backend::{self, Declaration};
use crate::clocked::when;
use crate::expr::Expr;
use crate::raw;
use crate::sheet::{Net, Role, Sheet};

/// The module that stands for every memory of one shape. Any module with this name, these ports
/// and the behaviour given in `docs/verilog.md` can take its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryWrapper {
    /// The module's name; its file adds `.v`.
    pub name: String,
    /// A single-port RAM, rather than a register file.
    pub is_single_port: bool,
    /// Words.
    pub depth: usize,
    /// Separately written parts of a word.
    pub banks: usize,
    /// Bits in one bank's part of a word.
    pub row_bits: usize,
    /// The write data is one row for all banks, rather than a whole word.
    pub shares_write_data: bool,
}

/// A port of a [`MemoryWrapper`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrapperPort {
    /// Its name.
    pub name: &'static str,
    /// Which way it points.
    pub direction: Direction,
    /// Its bits.
    pub width: usize,
}

/// The wrapper of a memory.
///
/// # Panics
/// If `memory` is not borrowed from `design`, as those of [`Design::memories`] are.
pub fn memory_wrapper(design: &Design, memory: &Memory) -> MemoryWrapper {
    let Memory { depth, banks, row, .. } = *memory;
    let is_single_port = matches!(memory.read, MemoryRead::Registered { .. });
    let owner = owner(design.top(), memory).expect("the memory is borrowed from the design");
    let shares_write_data = banks > 1 && owner[memory.write_data].ty == row;
    let kind = if is_single_port { "ram" } else { "regfile" };
    let mut name = format!("{}_{kind}_{depth}x{}", design.prefix(), row.bits());
    if banks > 1 {
        name += &format!("_{banks}banks{}", if shares_write_data { "_shared" } else { "" });
    }
    MemoryWrapper { name, is_single_port, depth, banks, row_bits: row.bits(), shares_write_data }
}

fn owner<'a>(module: &'a Module, memory: &Memory) -> Option<&'a Module> {
    if module.memories.iter().any(|own| std::ptr::eq(own, memory)) {
        return Some(module);
    }
    module.instances.iter().find_map(|instance| owner(&instance.module, memory))
}

/// The ports after the clock.
fn port_names(is_single_port: bool) -> [(&'static str, Direction); 5] {
    let read = if is_single_port { "read_enable_i" } else { "read_address_i" };
    let [a, b, c, d] =
        ["address_i", "write_enable_i", "write_data_i", read].map(|name| (name, Direction::Input));
    [a, b, c, d, ("read_data_o", Direction::Output)]
}

/// The signal on each port after the clock.
pub(crate) fn pins(memory: &Memory) -> impl Iterator<Item = (&'static str, Direction, SignalId)> {
    let (is_single_port, read) = match memory.read {
        MemoryRead::Registered { enable } => (true, enable),
        MemoryRead::Combinational { address } => (false, address),
    };
    let signals = [memory.address, memory.write_enable, memory.write_data, read, memory.read_data];
    let ports = port_names(is_single_port).into_iter().zip(signals);
    ports.map(|((name, direction), signal)| (name, direction, signal))
}

impl MemoryWrapper {
    /// Its ports, in order. Bank 0 has the lowest bits of the enables and of a word.
    pub fn ports(&self) -> [WrapperPort; 6] {
        let (address, word) = (index_bits(self.depth) as usize, self.banks * self.row_bits);
        let data = if self.shares_write_data { self.row_bits } else { word };
        let widths =
            [1, address, self.banks, data, if self.is_single_port { 1 } else { address }, word];
        let names = port_names(self.is_single_port);
        std::array::from_fn(|number| {
            let (name, direction) =
                if number == 0 { (CLOCK, Direction::Input) } else { names[number - 1] };
            WrapperPort { name, direction, width: widths[number] }
        })
    }

    fn doc(&self) -> String {
        let MemoryWrapper { depth, banks, row_bits, .. } = self;
        let (kind, reading) = if self.is_single_port {
            (
                "single-port RAM",
                "At an edge where read_enable_i is 1 and nothing is written, read_data_o takes the \
                 word at address_i. At any other edge it holds.",
            )
        } else {
            ("register file", "read_data_o shows the word at read_address_i, without a clock.")
        };
        let (shape, writing) = match banks {
            1 => (String::new(), "write_enable_i stores write_data_i"),
            _ if self.shares_write_data => (
                format!(" in each of {banks} banks"),
                "each bit of write_enable_i stores write_data_i in its bank",
            ),
            _ => (
                format!(" in each of {banks} banks"),
                "each bit of write_enable_i stores its bank's part of write_data_i",
            ),
        };
        format!(
            "A {kind} of {depth} x {row_bits} bits{shape}.\n\
             At a rising clock edge, {writing} at address_i.\n{reading}\n\
             It has no reset and no initial contents, so a memory macro can take its place."
        )
    }

    /// The text of its file.
    pub fn verilog(&self) -> String {
        let mut sheet = Sheet::default();
        let [clock, address, write_enable, write_data, read, read_data] =
            self.ports().map(|port| {
                let role =
                    if port.direction == Direction::Input { Role::Input } else { Role::Output };
                let lanes = if role == Role::Output { self.banks } else { 1 };
                sheet.declare(Net { lanes, ..Net::vector(port.name, role, port.width / lanes) })
            });
        let (bank, bits) = (sheet.counter(self.banks), self.row_bits);
        let declare = |kind, name: String| {
            backend::declaration(Declaration { name, kind, width: bits, signed: false })
        };
        let row_at = |address: Expr| Expr::name("rows", false).element(address);
        let store =
            |target: Expr, value: Expr| vec![VerilogStatement::Assignment(target.ast, value.ast)];

        sheet.read_all(clock);
        let row = row_at(sheet.read_all(address));
        let data_offset = bank.times(if self.shares_write_data { 0 } else { bits });
        let data = sheet.read(write_data, &0.into(), &data_offset, bits);
        let is_written = sheet.read(write_enable, &0.into(), &bank, 1);
        let mut lines = vec![declare(backend::REG, raw::array("rows", self.depth))];
        let mut statements = vec![when(is_written, store(row.clone(), data), Else::None)];
        let mut word = None;
        let output = if self.is_single_port {
            let writes = sheet.read_all(write_enable);
            let writes = if self.banks > 1 { writes.unary(VerilogOpUnary::Any) } else { writes };
            let value = sheet.read_all(read).binary(VerilogOp::LogicalAnd, writes.logical_not());
            let reading = sheet.scratch("reading", 1, 1);
            sheet.assign(reading, &0.into(), 1, value);
            let held = Expr::name("row_q", false);
            lines.push(declare(backend::REG, held.clone().text()));
            statements.push(when(sheet.read_all(reading), store(held.clone(), row), Else::None));
            Sheet::continuous(sheet.place(read_data, &bank, 1), held)
        } else if self.banks == 1 {
            Sheet::continuous(sheet.place(read_data, &bank, 1), row_at(sheet.read_all(read)))
        } else {
            // Every bank changes with the address, and Icarus gathers a `reg` far faster than a wire.
            let gathered = sheet.declare(Net::vector("word", Role::Register, self.banks * bits));
            let part = sheet.read_all(gathered).part(&bank.times(bits), bits);
            let shown = Expr::name("row", false);
            lines.push(declare(backend::WIRE, shown.clone().text()));
            word = Some(gathered);
            let showing = Sheet::continuous(shown.clone(), row_at(sheet.read_all(read)));
            format!("{showing}\n\n{}", backend::combinational(store(part, shown)))
        };
        let paragraphs = [lines.join("\n"), Sheet::clocked(statements), output];
        sheet.add("bank", self.banks, paragraphs.join("\n\n"));
        if let Some(word) = word {
            let word = sheet.read_all(word);
            sheet.assign(read_data, &0.into(), self.banks, word);
        }
        sheet.finish(&self.name, &self.doc())
    }
}
