//! The mapped modules joined into one netlist, where a net's whole fan-out is in view.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

use htm_budget::TOP_BLOCK;

use crate::area::block_name;
use crate::gates::{Bit, GateModule};
use crate::library::{Cell, CellKind, Library};

/// A net's number. 0 and 1 are the constants.
pub(crate) type Net = u32;
pub(crate) const FIRST_SIGNAL: Net = 2;

/// One bit of a cell's pin or of a port. The bits of a bus stand together, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Pin<'a> {
    pub name: &'a str,
    pub net: Net,
    /// True of a cell's output and of the design's input.
    pub drives: bool,
}

pub(crate) struct Placed<'a> {
    pub cell: &'a Cell,
    /// Index into [`Flat::scopes`].
    pub scope: usize,
    /// A macro's own name, or that of the signal that the cell drives.
    pub label: Option<&'a str>,
    pub pins: Range<usize>,
}

/// A copy of a module.
pub(crate) struct Scope<'a> {
    /// Its instance path, with a dot after each part.
    pub path: String,
    /// The instance of the top module that it is in.
    pub block: &'a str,
}

pub(crate) struct Flat<'a> {
    pub cells: Vec<Placed<'a>>,
    pub pins: Vec<Pin<'a>>,
    /// The pins that are ports of the design.
    pub ports: Range<usize>,
    pub scopes: Vec<Scope<'a>>,
    pub nets: Net,
}

/// The names of the nets of each module.
pub(crate) type NetNames<'a> = HashMap<&'a str, HashMap<Bit, String>>;

struct Flattener<'a> {
    modules: &'a BTreeMap<String, GateModule>,
    names: &'a NetNames<'a>,
    library: &'a Library,
    flat: Flat<'a>,
    /// For each net, a lower one that a port joins it to, or itself.
    joined: Vec<Net>,
}

impl<'a> Flattener<'a> {
    fn root(&self, mut net: Net) -> Net {
        while self.joined[net as usize] != net {
            net = self.joined[net as usize];
        }
        net
    }

    fn net(&mut self, nets: &mut HashMap<Bit, Net>, bit: Bit) -> Net {
        if bit.0 < FIRST_SIGNAL {
            return bit.0;
        }
        *nets.entry(bit).or_insert_with(|| {
            let net = self.joined.len() as Net;
            self.joined.push(net);
            net
        })
    }

    /// Adds a copy of `module`, and gives the net of each of its bits.
    fn place(&mut self, module: &'a str, scope: Scope<'a>) -> HashMap<Bit, Net> {
        let (mut nets, index) = (HashMap::new(), self.flat.scopes.len());
        self.flat.scopes.push(scope);
        for (name, instance) in &self.modules[module].cells {
            let Some(cell) = self.library.cell(&instance.kind) else {
                let parent = &self.flat.scopes[index];
                let block = if index == 0 { block_name(name) } else { parent.block };
                let path = format!("{}{name}.", parent.path);
                let mut inner = self.place(&instance.kind, Scope { path, block });
                for (port, bits) in &instance.connections {
                    let inside = &self.modules[&instance.kind].ports[port].bits;
                    for (&outside, &inside) in bits.iter().zip(inside) {
                        let (a, b) = (self.net(&mut nets, outside), self.net(&mut inner, inside));
                        let (a, b) = (self.root(a), self.root(b));
                        self.joined[a.max(b) as usize] = a.min(b);
                    }
                }
                continue;
            };
            let first = self.flat.pins.len();
            let mut label = (cell.kind == CellKind::Macro).then_some(name.as_str());
            for (pin, bits) in &instance.connections {
                let drives = cell.outputs.contains(pin);
                for bit in bits {
                    let net = self.net(&mut nets, *bit);
                    self.flat.pins.push(Pin { name: pin, net, drives });
                    if drives && label.is_none() {
                        label = self.names[module].get(bit).map(String::as_str);
                    }
                }
            }
            let pins = first..self.flat.pins.len();
            self.flat.cells.push(Placed { cell, scope: index, label, pins });
        }
        nets
    }
}

impl<'a> Flat<'a> {
    pub fn new(
        top: &'a str,
        modules: &'a BTreeMap<String, GateModule>,
        names: &'a NetNames<'a>,
        library: &'a Library,
    ) -> Flat<'a> {
        let flat = Flat { cells: vec![], pins: vec![], ports: 0..0, scopes: vec![], nets: 0 };
        let joined = (0..FIRST_SIGNAL).collect();
        let mut work = Flattener { modules, names, library, flat, joined };
        let mut nets = work.place(top, Scope { path: String::new(), block: TOP_BLOCK });
        let first = work.flat.pins.len();
        for (name, port) in &modules[top].ports {
            for &bit in &port.bits {
                let net = work.net(&mut nets, bit);
                work.flat.pins.push(Pin { name, net, drives: port.is_input() });
            }
        }
        work.flat.ports = first..work.flat.pins.len();
        for pin in 0..work.flat.pins.len() {
            work.flat.pins[pin].net = work.root(work.flat.pins[pin].net);
        }
        Flat { nets: work.joined.len() as Net, ..work.flat }
    }

    /// A cell's path in the design, if it has a label.
    pub fn path(&self, cell: usize) -> Option<String> {
        let Placed { scope, label, .. } = self.cells[cell];
        Some(format!("{}{}", self.scopes[scope].path, label?))
    }

    /// A name that needs no escaping in any tool. It ends in the cell's number.
    fn instance_name(&self, cell: usize) -> String {
        let is_clocked = self.cells[cell].cell.kind != CellKind::Gate;
        let path = self.path(cell).filter(|_| is_clocked).unwrap_or("g".into());
        format!("{}_{cell}", path.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// The cell that [`Flat::verilog`] gives this instance name.
    pub fn cell_named(&self, instance: &str) -> Option<usize> {
        instance.rsplit('_').next()?.parse().ok().filter(|&cell| cell < self.cells.len())
    }

    /// Structural Verilog. No two ports may share a net, and no output may be a constant.
    pub fn verilog(&self, name: &str) -> String {
        let buses = |pins: Range<usize>| self.pins[pins].chunk_by(|a, b| a.name == b.name);
        let mut nets: Vec<_> = (0..self.nets)
            .map(|net| if net < FIRST_SIGNAL { format!("1'b{net}") } else { format!("n{net}") })
            .collect();
        let ports: Vec<_> = buses(self.ports.clone()).map(|bus| bus[0].name).collect();
        let mut text = format!("module {name} ({});\n", ports.join(", "));
        let mut is_declared: Vec<_> = (0..self.nets).map(|net| net < FIRST_SIGNAL).collect();
        for bus in buses(self.ports.clone()) {
            let (name, direction) = (bus[0].name, if bus[0].drives { "input" } else { "output" });
            let range = if bus.len() > 1 { format!("[{}:0] ", bus.len() - 1) } else { "".into() };
            _ = writeln!(text, "{direction} {range}{name};");
            for (index, pin) in bus.iter().enumerate() {
                is_declared[pin.net as usize] = true;
                nets[pin.net as usize] =
                    if bus.len() > 1 { format!("{name}[{index}]") } else { name.to_owned() };
            }
        }
        for net in self.pins.iter().map(|pin| pin.net as usize) {
            if !std::mem::replace(&mut is_declared[net], true) {
                _ = writeln!(text, "wire {};", nets[net]);
            }
        }
        for (index, placed) in self.cells.iter().enumerate() {
            let connect = |bus: &[Pin]| {
                let bits: Vec<_> = bus.iter().rev().map(|pin| &*nets[pin.net as usize]).collect();
                match bits[..] {
                    [bit] => format!(".{}({bit})", bus[0].name),
                    _ => format!(".{}({{{}}})", bus[0].name, bits.join(", ")),
                }
            };
            let pins: Vec<_> = buses(placed.pins.clone()).map(connect).collect();
            let (kind, instance) = (&placed.cell.name, self.instance_name(index));
            _ = writeln!(text, "{kind} {instance} ({});", pins.join(", "));
        }
        text + "endmodule\n"
    }
}
