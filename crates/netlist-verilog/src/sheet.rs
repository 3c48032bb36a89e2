//! A Verilog module being written: its nets, which of their bits are read, and its body.

use std::collections::HashMap;

use rust_hdl::core::ast::{VerilogOpUnary, VerilogStatement};

use crate::backend::{self, Declaration};
use crate::expr::Expr;
use crate::index::Index;
use crate::names::{Names, stem};
use crate::{layout, raw};

/// Verilator unrolls no longer generate loop unless it is told to.
const LONGEST_LOOP: usize = 1024;

/// Icarus converts all of a vector for each of its readers whenever one of its drivers changes,
/// which takes seconds a cycle. So a vector this long, with this many drivers, is copied once.
const MANY_BITS: usize = 64;
const MANY_DRIVERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct NetId(usize);

#[derive(Clone, PartialEq)]
pub(crate) enum Role {
    Input,
    Output,
    Register,
    Wire,
    /// A `localparam` of this value.
    Constant(String),
}

pub(crate) struct Net {
    pub name: String,
    pub role: Role,
    pub lanes: usize,
    pub width: usize,
    /// Only a single lane is declared signed, since a part select never is.
    pub signed: bool,
    /// An array of lanes, which simulators need not pack, rather than one vector.
    pub is_array: bool,
    /// Only a clocked block reads it.
    pub is_sampled: bool,
    pub doc: String,
}

impl Net {
    /// An unsigned vector of one lane.
    pub fn vector(name: &str, role: Role, width: usize) -> Net {
        let name = name.to_owned();
        let (signed, is_array, is_sampled) = (false, false, false);
        Net { name, role, lanes: 1, width, signed, is_array, is_sampled, doc: String::new() }
    }

    fn declared_width(&self) -> usize {
        if self.is_array { self.width } else { self.lanes * self.width }
    }
}

/// A paragraph of the body, which a generate loop repeats if `passes` is above 1.
struct Item {
    label: String,
    passes: usize,
    text: String,
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub names: Names,
    nets: Vec<Net>,
    /// For each bit of each vector. Lint looks at an array as a whole, so that has one entry.
    is_read: Vec<Vec<bool>>,
    /// The item that drives each net, which orders the declarations.
    driver: Vec<usize>,
    items: Vec<Item>,
    genvar: Option<String>,
    /// The net in which each vector of many drivers is put together.
    parts: HashMap<NetId, NetId>,
    /// Copies from those nets, which follow the next item.
    copies: Vec<String>,
}

impl std::ops::Index<NetId> for Sheet {
    type Output = Net;

    fn index(&self, id: NetId) -> &Net {
        &self.nets[id.0]
    }
}

impl Sheet {
    pub fn declare(&mut self, net: Net) -> NetId {
        self.is_read.push(vec![false; if net.is_array { 1 } else { net.declared_width() }]);
        self.driver.push(0);
        self.nets.push(net);
        NetId(self.nets.len() - 1)
    }

    /// A helper wire: an array if it has several lanes.
    pub fn scratch(&mut self, stem: &str, lanes: usize, width: usize) -> NetId {
        let net = Net::vector(&self.names.fresh(stem), Role::Wire, width);
        self.declare(Net { lanes, is_array: lanes > 1, ..net })
    }

    /// `width` bits from bit `low` of a lane. In a vector they may run on into the next lanes.
    fn select(&self, id: NetId, lane: &Index, low: &Index, width: usize) -> Expr {
        let net = &self[id];
        let name = Expr::name(&net.name, net.signed);
        let (base, low) = match net.is_array {
            true => (name.part(lane, 1), low.clone()),
            false => (name, lane.times(net.width).plus(low.clone())),
        };
        if width == net.declared_width() { base } else { base.part(&low, width) }
    }

    /// Reads `width` bits from bit `low` of a lane.
    pub fn read(&mut self, id: NetId, lane: &Index, low: &Index, width: usize) -> Expr {
        if self[id].is_array {
            self.is_read[id.0].fill(true);
        } else {
            for &start in lane.times(self[id].width).plus(low.clone()).values() {
                self.is_read[id.0][start..start + width].fill(true);
            }
        }
        self.select(id, lane, low, width)
    }

    /// Reads all of a vector.
    pub fn read_all(&mut self, id: NetId) -> Expr {
        self.read(id, &0.into(), &0.into(), self[id].declared_width())
    }

    /// `count` lanes from `lane`, for the next item to drive.
    pub fn place(&mut self, id: NetId, lane: &Index, count: usize) -> Expr {
        let Net { lanes, width, is_array, is_sampled, .. } = self[id];
        let is_slow = lanes >= count * MANY_DRIVERS && lanes * width > MANY_BITS;
        let driven = if is_slow && !is_array && !is_sampled { self.parts_of(id) } else { id };
        self.driver[id.0] = self.items.len() + usize::from(driven != id);
        self.driver[driven.0] = self.items.len();
        self.select(driven, lane, &0.into(), count * width)
    }

    fn parts_of(&mut self, id: NetId) -> NetId {
        if !self.parts.contains_key(&id) {
            let name = self.names.fresh(&format!("{}_parts", stem(&self.nets[id.0].name)));
            let net =
                Net { lanes: self[id].lanes, ..Net::vector(&name, Role::Wire, self[id].width) };
            let parts = self.declare(net);
            let copy = Sheet::continuous(Expr::name(&self[id].name, false), self.read_all(parts));
            self.copies.push(copy);
            self.parts.insert(id, parts);
        }
        self.parts[&id]
    }

    /// The counter of a loop of `passes`; for a single pass, the constant 0.
    pub fn counter(&mut self, passes: usize) -> Index {
        if passes == 1 {
            return 0.into();
        }
        Index::counter(self.genvar.get_or_insert_with(|| self.names.fresh("i")), passes)
    }

    /// Drives `count` lanes from `lane`, in each pass of the loop that `lane` depends on.
    pub fn assign(&mut self, id: NetId, lane: &Index, count: usize, value: Expr) {
        let text = Sheet::continuous(self.place(id, lane, count), value);
        self.add(&self[id].name.clone(), lane.values().len(), text);
    }

    /// Adds to the body, in a loop named after `label` if there are several `passes`.
    pub fn add(&mut self, label: &str, passes: usize, text: String) {
        self.items.push(Item { label: label.to_owned(), passes, text });
        let copies = self.copies.drain(..);
        self.items.extend(copies.map(|text| Item { label: String::new(), passes: 1, text }));
    }

    /// The text of a continuous assignment.
    pub fn continuous(target: Expr, value: Expr) -> String {
        raw::continuous(&backend::assignment(target.ast, value.ast))
    }

    /// The text of a clocked block.
    pub fn clocked(statements: Vec<VerilogStatement>) -> String {
        raw::clocked(&layout::compact(&backend::block(statements)))
    }

    /// The module's file.
    pub fn finish(mut self, name: &str, doc: &str) -> String {
        self.gather_unread_bits();
        let body = self.body();
        let mut order: Vec<usize> = (0..self.nets.len()).collect();
        order.sort_by_key(|&id| match self.nets[id].role {
            Role::Input | Role::Output => (0, 0),
            Role::Wire => (1, self.driver[id]),
            Role::Register | Role::Constant(_) => (2, 0),
        });

        let (mut constants, mut declarations, mut docs) = (Vec::new(), Vec::new(), Vec::new());
        for id in order {
            let net = &self.nets[id];
            let (width, signed, doc) = (net.declared_width(), net.signed, net.doc.clone());
            let kind = match &net.role {
                Role::Input => backend::INPUT,
                Role::Output => backend::OUTPUT,
                Role::Wire => backend::WIRE,
                Role::Register => backend::REG,
                Role::Constant(_) if !self.is_read[id].contains(&true) => continue,
                Role::Constant(value) => {
                    constants.push((raw::localparam(&net.name, width, signed, value), doc));
                    continue;
                }
            };
            let name =
                if net.is_array { raw::array(&net.name, net.lanes) } else { net.name.clone() };
            declarations.push(Declaration { name, kind, width, signed });
            docs.push(doc);
        }
        let ports = declarations.iter().filter(|each| each.kind.is_parameter()).count();
        let wires = declarations.iter().filter(|each| each.kind == backend::WIRE).count();
        let frame = backend::frame(name, declarations);
        let mut rows: Vec<_> = frame.declarations.into_iter().zip(docs).collect();
        for (number, (line, _)) in rows[..ports].iter_mut().enumerate() {
            *line = line.replace(';', if number + 1 < ports { "," } else { "" });
        }

        let table = |rows: &[(String, String)]| layout::table(rows).join("\n");
        let (ports, rest) = rows.split_at(ports);
        let (wires, registers) = rest.split_at(wires);
        let mut paragraphs = vec![format!("{}\n{}\n);", frame.opening, table(ports))];
        paragraphs.extend([&constants[..], registers, wires].map(table));
        paragraphs.extend(self.genvar.as_deref().map(raw::genvar));
        paragraphs.extend(body.into_iter().chain([frame.closing]));
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        let header =
            layout::comment(&format!("{name}\n\n{doc}\n\nGenerated by htmgen.")).join("\n");
        let module = layout::indent(&paragraphs.join("\n\n"));
        format!("{header}\n\n{}", raw::without_implicit_nets(&module))
    }

    /// Lint accepts that a wire named `unused` is not read, and synthesis removes it.
    fn gather_unread_bits(&mut self) {
        let mut parts = vec![Expr::zeros(1)];
        for (id, is_read) in self.is_read.iter().enumerate() {
            let net = &self.nets[id];
            if matches!(net.role, Role::Output | Role::Constant(_)) {
                continue;
            }
            let mut low = 0;
            for run in is_read.chunk_by(|a, b| a == b) {
                let width = if net.is_array { net.width } else { run.len() };
                if !run[0] {
                    parts.push(self.select(NetId(id), &0.into(), &low.into(), width));
                }
                low += run.len();
            }
        }
        if parts.len() > 1 {
            let sink = self.scratch("unused_bits", 1, 1);
            self.assign(sink, &0.into(), 1, Expr::concat(parts).unary(VerilogOpUnary::All));
        }
    }

    /// Neighbouring one-line items share a paragraph, and a loop if their passes agree.
    fn body(&mut self) -> Vec<String> {
        let is_line = |item: &Item| !item.text.contains('\n');
        let mut paragraphs = Vec::new();
        for items in self.items.chunk_by(|a, b| a.passes == b.passes && is_line(a) && is_line(b)) {
            let text = items.iter().map(|item| &item.text[..]).collect::<Vec<_>>().join("\n");
            let Item { label, passes, .. } = &items[items.len() - 1];
            let Some(genvar) = self.genvar.as_ref().filter(|_| *passes > 1) else {
                paragraphs.push(text);
                continue;
            };
            for start in (0..*passes).step_by(LONGEST_LOOP) {
                let label = self.names.fresh(&format!("g_{label}"));
                let passes = start..(start + LONGEST_LOOP).min(*passes);
                paragraphs.push(raw::generate_loop(&label, genvar, passes, &text));
            }
        }
        paragraphs
    }
}
