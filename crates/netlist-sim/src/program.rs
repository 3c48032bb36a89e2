//! A design compiled to machine code.

use std::collections::{HashMap, HashSet};
use std::iter;

use anyhow::Result;
use netlist::{Direction, Ty};
use rand::{RngCore, SeedableRng};

use crate::arena::{Arena, Slot};
use crate::code::Code;
use crate::flatten::{Flat, flatten};
use crate::graph::{Graph, Id, Op};
use crate::hierarchy::{Hierarchy, Site};
use crate::layout::Layout;
use crate::schedule::{self, Job, Update};
use crate::{emit, nets, tasks};

const EDGE: usize = 0;
const SETTLE: usize = 1;

pub(crate) struct Program {
    pub hierarchy: Hierarchy,
    /// The cell of each port, and last that of the reset.
    ports: Vec<Id>,
    graph: Graph,
    signals: HashMap<Site, Id>,
    layout: Layout,
    code: Code,
    /// Every register and memory, with the bits that reset gives its lanes.
    state: Vec<(Slot, Option<u64>)>,
    stages: Vec<(Slot, Slot)>,
    /// All flags but those of commit jobs, which only a staged write may raise.
    flags: Vec<usize>,
}

impl Program {
    pub fn new(hierarchy: Hierarchy) -> Result<Program> {
        let mut flat = flatten(&hierarchy);
        let mut jobs = schedule::register_jobs(&flat);
        let graph = &mut flat.graph;
        let (writes, memory_commits): (Vec<_>, Vec<_>) =
            flat.memories.iter().map(|memory| schedule::memory_jobs(graph, memory)).unzip();
        jobs.extend(writes);
        let (mut inputs, mut outputs) = (HashSet::new(), Vec::new());
        for (port, words) in hierarchy.units[0].module.ports.iter().zip(&mut flat.ports) {
            if port.direction == Direction::Input {
                inputs.insert(*words);
            } else if graph[*words].op != Op::Cell {
                outputs.push(Update::new(graph.cell(graph[*words].ty), *words));
                *words = outputs[outputs.len() - 1].target;
            }
        }
        flat.ports.push(graph.cell(Ty::BIT));
        let outputs = Job::copying(graph, outputs.into_iter());
        let nets = nets::lift(graph, jobs.iter().chain(&outputs));
        let tasks =
            tasks::choose(graph, nets.iter().chain(&outputs).chain(&jobs).flat_map(Job::roots));
        let order = schedule::order(graph, jobs, &tasks);
        let all: Vec<_> = [&nets, &outputs, &order.jobs, &order.commits, &memory_commits]
            .into_iter()
            .flatten()
            .collect();
        let first_edge_job = nets.len() + outputs.len();
        let first_commit = first_edge_job + order.jobs.len();
        // All nets were settled after the last edge, and only inputs have changed since.
        let mut edge = nets::reached_from(graph, &nets, inputs);
        edge.extend(first_edge_job..all.len());
        let layout = Layout::new(graph, &all, &tasks, HashMap::new(), 0)?;
        let code = emit::compile(graph, &layout, &all, &[edge, (0..first_edge_job).collect()])?;

        let slot = |id| layout.slot(graph, id);
        let registers = flat.registers.iter().map(|register| (slot(register.cell), register.reset));
        let state = registers.chain(flat.memories.iter().map(|m| (slot(m.cell), None))).collect();
        let stages = order.stages.iter().map(|&(cell, stage)| (slot(cell), slot(stage))).collect();
        let job_flags = layout.job_flags[..first_commit].iter();
        let flags = job_flags.chain(layout.task_flags.values()).copied().collect();
        let Flat { graph, signals, ports, .. } = flat;
        Ok(Program { hierarchy, ports, graph, signals, layout, code, state, stages, flags })
    }

    /// Where each port's words start, and the flags to raise when they change.
    pub fn ports(&self) -> impl Iterator<Item = (usize, &[usize])> {
        self.ports.iter().map(|&cell| (self.layout.offsets[&cell], self.layout.readers(cell)))
    }

    /// An arena in which every register and memory is 0.
    pub fn arena(&self) -> Arena {
        let mut arena = Arena::default();
        self.layout.install(&self.graph, &mut arena);
        self.state_was_written(&mut arena);
        arena
    }

    #[inline]
    pub fn clock_edge(&self, arena: &mut Arena) {
        self.code.run(EDGE, arena);
    }

    /// Brings the nets and the outputs up to date. It must follow every clock edge.
    #[inline]
    pub fn settle(&self, arena: &mut Arena) {
        self.code.run(SETTLE, arena);
    }

    /// Follows an edge under reset. The generated code knows no reset, and so never tests it.
    #[cold]
    pub fn reset(&self, arena: &mut Arena) {
        for &(slot, reset) in &self.state {
            reset.into_iter().for_each(|bits| arena.write(slot, iter::repeat(bits)));
        }
        self.state_was_written(arena);
    }

    pub fn randomize(&self, arena: &mut Arena, seed: u64) {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        for &(slot, _) in &self.state {
            arena.write(slot, iter::repeat_with(|| rng.next_u64()));
        }
        self.state_was_written(arena);
    }

    fn state_was_written(&self, arena: &mut Arena) {
        self.stages.iter().for_each(|&(cell, stage)| arena.copy(cell, stage));
        arena.raise(&self.flags);
    }

    /// Compiles code that shows `sites`, with its buffers at the end of `arena`.
    pub fn probe(&self, sites: &[Site], arena: &mut Arena) -> Result<Probe> {
        let mut graph = self.graph.clone();
        let copy = |site: &Site| {
            let ty = self.hierarchy.ty(*site);
            Update::new(graph.cell(ty), graph.broadcast(self.signals[site], ty.lanes))
        };
        let updates: Vec<_> = sites.iter().map(copy).collect();
        let jobs = Job::copying(&graph, updates.iter().copied());
        let tasks = tasks::choose(&graph, jobs.iter().flat_map(Job::roots));
        let mut cells = self.layout.offsets.clone();
        cells.retain(|&id, _| graph[id].op == Op::Cell);
        let jobs: Vec<_> = jobs.iter().collect();
        let layout = Layout::new(&graph, &jobs, &tasks, cells, arena.size())?;
        layout.install(&graph, arena);
        Ok(Probe {
            code: emit::compile(&graph, &layout, &jobs, &[(0..jobs.len()).collect()])?,
            flags: layout.job_flags.iter().chain(layout.task_flags.values()).copied().collect(),
            slots: updates.iter().map(|update| layout.slot(&graph, update.target)).collect(),
            values: vec![Vec::new(); sites.len()],
        })
    }
}

/// Computes signals that the design's own code keeps in machine registers, or not at all.
pub(crate) struct Probe {
    code: Code,
    flags: Vec<usize>,
    slots: Vec<Slot>,
    values: Vec<Vec<u64>>,
}

impl Probe {
    /// The lanes of each signal, copy 0 first.
    pub fn sample(&mut self, arena: &mut Arena) -> &[Vec<u64>] {
        arena.raise(&self.flags);
        self.code.run(0, arena);
        for (lanes, &slot) in self.values.iter_mut().zip(&self.slots) {
            lanes.clear();
            lanes.extend(arena.read(slot));
        }
        &self.values
    }
}
