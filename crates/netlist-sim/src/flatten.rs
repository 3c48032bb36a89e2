//! Turns the hierarchy into one graph. The copies of a child become the rows of wider signals,
//! except that a signal which is the same in every copy is kept once.

use std::collections::HashMap;

use netlist::{BinaryOp, Direction, MemoryRead, Module, Op, ReduceOp, SignalId, Ty};

use crate::graph::{Graph, Id, Map};
use crate::hierarchy::{Hierarchy, Site};

/// A cell that takes `next` at the clock edges where `enable` is 1.
pub(crate) struct Register {
    pub unit: usize,
    pub cell: Id,
    pub enable: Option<Id>,
    pub next: Id,
    pub reset: Option<u64>,
}

/// A cell whose word `address` takes `word` at the clock edges where `enable` is 1.
pub(crate) struct Memory {
    pub cell: Id,
    pub depth: usize,
    pub enable: Id,
    pub address: Id,
    pub word: Id,
}

#[derive(Default)]
pub(crate) struct Flat {
    pub graph: Graph,
    /// Each signal, with the lanes of one copy or of all.
    pub signals: HashMap<Site, Id>,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    /// Each top port as packed words: a cell for an input, a value for an output.
    pub ports: Vec<Id>,
}

struct Flattener<'a> {
    hierarchy: &'a Hierarchy,
    flat: Flat,
    /// For each unit and signal, whether it can differ between copies.
    varies: Vec<Vec<bool>>,
    /// By the site of a top input or of a memory's read data.
    cells: HashMap<Site, Id>,
}

pub(crate) fn flatten(hierarchy: &Hierarchy) -> Flat {
    let varies = (0..hierarchy.units.len()).map(|unit| varying_signals(hierarchy, unit)).collect();
    let mut this = Flattener { hierarchy, flat: Flat::default(), varies, cells: HashMap::new() };
    for (index, unit) in hierarchy.units.iter().enumerate() {
        for signal in 0..unit.module.nodes.len() {
            this.signal(index, SignalId(signal));
        }
        unit.module.registers.iter().for_each(|register| this.register(index, register));
        unit.module.memories.iter().for_each(|memory| this.memory(index, memory));
    }
    let top = &hierarchy.units[0].module;
    for port in &top.ports {
        let site = Site { unit: 0, signal: port.signal };
        let words = match port.direction {
            Direction::Input => this.cells[&site],
            Direction::Output => {
                this.flat.graph.repack(this.flat.signals[&site], packed(top[port.signal].ty))
            }
        };
        this.flat.ports.push(words);
    }
    this.flat
}

/// The words that hold a port.
fn packed(ty: Ty) -> Ty {
    Ty::unsigned(ty.bits().min(64) as u32).lanes(ty.bits().div_ceil(64))
}

fn varying_signals(hierarchy: &Hierarchy, unit: usize) -> Vec<bool> {
    let unit = &hierarchy.units[unit];
    let module: &Module = &unit.module;
    let mut varies = vec![false; module.nodes.len()];
    let Some((parent, instance)) = unit.parent.filter(|_| unit.copies > 1) else { return varies };
    let parent = &hierarchy.units[parent].module;
    for (port, &outer) in module.ports.iter().zip(&parent.instances[instance].connections) {
        varies[port.signal.0] =
            port.direction == Direction::Input && parent[outer].ty != module[port.signal].ty;
    }
    let mut spreading = true;
    while std::mem::take(&mut spreading) {
        for (signal, node) in module.nodes.iter().enumerate() {
            let reads = match node.op {
                Op::Register(number) => {
                    let register = &module.registers[number];
                    register.enable.into_iter().chain([register.next]).collect()
                }
                ref op => op.operands(),
            };
            if !varies[signal] && reads.iter().any(|read| varies[read.0]) {
                (varies[signal], spreading) = (true, true);
            }
        }
    }
    varies
}

impl Flattener<'_> {
    /// How many copies of a signal are kept.
    fn rows(&self, unit: usize, signal: SignalId) -> usize {
        if self.varies[unit][signal.0] { self.hierarchy.units[unit].copies } else { 1 }
    }

    fn signal(&mut self, unit: usize, signal: SignalId) -> Id {
        let site = Site { unit, signal };
        if let Some(&id) = self.flat.signals.get(&site) {
            return id;
        }
        let id = self.translate(site);
        self.flat.signals.insert(site, id);
        id
    }

    /// A signal as `rows` rows of `lanes`, or as one lane if that is all it is.
    fn operand(&mut self, unit: usize, signal: SignalId, rows: usize, lanes: usize) -> Id {
        let id = self.signal(unit, signal);
        match self.rows(unit, signal) {
            _ if self.flat.graph[id].is_scalar() => id,
            1 => self.flat.graph.broadcast(id, rows * lanes),
            _ => self.flat.graph.repeat(id, rows * lanes / self.flat.graph[id].ty.lanes),
        }
    }

    /// A signal as `rows` rows of its own lanes.
    fn spread(&mut self, unit: usize, signal: SignalId, rows: usize) -> Id {
        let id = self.signal(unit, signal);
        self.flat.graph.broadcast(id, rows * self.hierarchy.units[unit].module[signal].ty.lanes)
    }

    fn translate(&mut self, site: Site) -> Id {
        let (unit, hierarchy) = (site.unit, self.hierarchy);
        let module: &Module = &hierarchy.units[unit].module;
        let (node, rows) = (&module[site.signal], self.rows(unit, site.signal));
        let (lanes, ty) = (node.ty.lanes, node.ty.lanes(node.ty.lanes * rows));
        let lanes_of = |signal: SignalId| module[signal].ty.lanes;
        match node.op {
            Op::Input => self.input(site),
            Op::Const(ref bits) => self.flat.graph.constants(ty, bits),
            Op::Register(_) => self.flat.graph.cell(ty),
            Op::MemoryRead(memory) => self.read_data(site, &module.memories[memory]),
            Op::InstanceOutput { instance, port } => {
                let child = hierarchy.units[unit].children[instance];
                let inner = hierarchy.units[child].module.ports[port].signal;
                self.spread(child, inner, hierarchy.units[child].copies)
            }
            Op::Cast(source) => {
                let source = self.signal(unit, source);
                self.flat.graph.repack(source, ty)
            }
            Op::ConcatLanes(ref parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|&part| self.spread(unit, part, rows)).collect();
                self.flat.graph.join(&parts, rows)
            }
            Op::Shuffle { source, start, ref axes } => {
                let axes = axes.iter().map(|axis| (axis.count, axis.stride));
                let map = Map::new(start, [(rows, lanes_of(source))].into_iter().chain(axes));
                let source = self.signal(unit, source);
                self.flat.graph.shuffle(source, map)
            }
            Op::Select { source, index, stride } => {
                let size = (lanes_of(source) - lanes) / stride + 1;
                self.gather(site, [source, index], 1, stride, size)
            }
            Op::Lookup { table, index, size } => {
                let lane_stride = if lanes_of(table) == size { 0 } else { size };
                self.gather(site, [table, index], lane_stride, 1, size)
            }
            Op::Reduce { op, source, group } => {
                let source = self.signal(unit, source);
                self.flat.graph.reduce(op, source, group, rows, ty)
            }
            ref op => {
                let operands = op.operands().into_iter();
                let args: Vec<_> = operands.map(|id| self.operand(unit, id, rows, lanes)).collect();
                let id = lanewise(&mut self.flat.graph, op, ty, &args);
                self.flat.graph.broadcast(id, ty.lanes)
            }
        }
    }

    fn gather(
        &mut self,
        site: Site,
        [table, index]: [SignalId; 2],
        lane_stride: usize,
        stride: usize,
        size: usize,
    ) -> Id {
        let (unit, rows) = (site.unit, self.rows(site.unit, site.signal));
        let module = &self.hierarchy.units[unit].module;
        let lanes = module[site.signal].ty.lanes;
        let row_stride = if self.rows(unit, table) > 1 { module[table].ty.lanes } else { 0 };
        let map = Map::new(0, [(rows, row_stride), (lanes, lane_stride)]);
        let (table, index) = (self.signal(unit, table), self.operand(unit, index, rows, lanes));
        self.flat.graph.gather(table, index, map, stride, size)
    }

    fn input(&mut self, site: Site) -> Id {
        let unit = &self.hierarchy.units[site.unit];
        let port = unit.module.ports.iter().position(|port| port.signal == site.signal);
        if let (Some((parent, instance)), Some(port)) = (unit.parent, port) {
            let outer = self.hierarchy.units[parent].module.instances[instance].connections[port];
            return self.signal(parent, outer);
        }
        let ty = unit.module[site.signal].ty;
        let words = self.flat.graph.cell(packed(ty));
        self.cells.insert(site, words);
        self.flat.graph.repack(words, ty)
    }

    fn register(&mut self, unit: usize, register: &netlist::Register) {
        let (cell, rows) = (self.signal(unit, register.signal), self.rows(unit, register.signal));
        let lanes = self.flat.graph[cell].ty.lanes / rows;
        let mut next = self.spread(unit, register.next, rows);
        let mut enable = register.enable.map(|enable| self.operand(unit, enable, rows, lanes));
        if let Some(each) = enable.take_if(|enable| !self.flat.graph[*enable].is_scalar()) {
            next = self.flat.graph.mux(each, next, cell);
        }
        self.flat.registers.push(Register { unit, cell, enable, next, reset: register.reset });
    }

    fn read_data(&mut self, site: Site, memory: &netlist::Memory) -> Id {
        let word = self.hierarchy.ty(site);
        // A cell of one lane is a scalar, which cannot be indexed.
        let cell = self.flat.graph.cell(word.lanes((word.lanes * memory.depth).max(2)));
        self.cells.insert(site, cell);
        match memory.read {
            MemoryRead::Registered { .. } => self.flat.graph.cell(word),
            MemoryRead::Combinational { address } => {
                let address = self.signal(site.unit, address);
                self.flat.graph.word(cell, address, word.lanes, memory.depth)
            }
        }
    }

    fn memory(&mut self, unit: usize, memory: &netlist::Memory) {
        let [address, banks, data, read_data] =
            [memory.address, memory.write_enable, memory.write_data, memory.read_data]
                .map(|signal| self.signal(unit, signal));
        let read = match memory.read {
            MemoryRead::Registered { enable } => Some(self.signal(unit, enable)),
            MemoryRead::Combinational { .. } => None,
        };
        let (cell, depth) = (self.cells[&Site { unit, signal: memory.read_data }], memory.depth);
        let graph = &mut self.flat.graph;
        let lanes = graph[read_data].ty.lanes;
        let old = graph.word(cell, address, lanes, depth);
        let writes = graph.reduce(ReduceOp::Or, banks, memory.banks, 1, Ty::BIT);
        if let Some(read) = read {
            let idle = graph.not(writes);
            let enable = Some(graph.binary(BinaryOp::And, read, idle));
            self.flat.registers.push(Register {
                unit,
                cell: read_data,
                enable,
                next: old,
                reset: None,
            });
        }
        let mut word = graph.broadcast(data, lanes);
        if memory.banks > 1 {
            let written = graph.repeat(banks, memory.row.lanes);
            word = graph.mux(written, word, old);
        }
        let exists = graph.below(address, depth);
        let enable = graph.binary(BinaryOp::And, writes, exists);
        self.flat.memories.push(Memory { cell, depth, enable, address, word });
    }
}

fn lanewise(graph: &mut Graph, op: &Op, ty: Ty, args: &[Id]) -> Id {
    match *op {
        Op::Not(_) => graph.not(args[0]),
        Op::Binary(op, ..) => graph.binary(op, args[0], args[1]),
        Op::Mux { .. } => graph.mux(args[0], args[1], args[2]),
        Op::Bits { low, .. } => graph.field(args[0], low, ty),
        // `Extend` is `ConcatBits` of one part.
        _ => {
            let joined = args[1..].iter().fold(args[0], |high, &low| graph.above(high, low));
            graph.convert(joined, ty)
        }
    }
}
