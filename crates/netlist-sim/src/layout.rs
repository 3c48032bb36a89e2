//! Gives every cell, task, table and flag its place in the arena, the simulator's one block of
//! memory.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};

use crate::arena::{Arena, Slot};
use crate::graph::{Graph, Id, Op};
use crate::schedule::Job;

/// Generated code reaches the arena with signed 32-bit offsets.
const LARGEST_ARENA: usize = i32::MAX as usize;
/// SIMD code may read this far past the end of a buffer.
const OVERREAD: usize = 32;

/// A flag is a word that is not 0 while its job or task has to run.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub offsets: HashMap<Id, usize>,
    pub job_flags: Vec<usize>,
    pub task_flags: HashMap<Id, usize>,
    /// For each cell, the flags of all that depends on it.
    pub readers: HashMap<Id, Vec<usize>>,
    /// As many zeros as an index past the end can ask for.
    pub zeros: usize,
    pub size: usize,
    constants: Vec<Id>,
}

impl Layout {
    /// Lays out a program after `size` bytes of arena, in which `cells` have their places.
    pub fn new(
        graph: &Graph,
        jobs: &[&Job],
        tasks: &BTreeSet<Id>,
        cells: HashMap<Id, usize>,
        size: usize,
    ) -> Result<Layout> {
        let mut layout = Layout { offsets: cells, size, ..Layout::default() };
        for job in jobs {
            let flag = layout.flag(graph.support(job.roots()));
            layout.job_flags.push(flag);
        }
        for &task in tasks {
            let flag = layout.flag(graph.support([task]));
            layout.task_flags.insert(task, flag);
        }
        let live = graph.cone(jobs.iter().flat_map(|job| job.roots()), |_| true);
        let (mut buffers, mut longest_run) = (tasks.clone(), 0);
        buffers.extend(graph.ids().filter(|&id| graph[id].op == Op::Cell));
        for id in live {
            match &graph[id].op {
                Op::Const(values) if values.len() > 1 => buffers.extend([id]),
                Op::Run { .. } | Op::Gather { .. } => {
                    longest_run = longest_run.max(graph[id].bytes());
                    let table = graph[id].args[0];
                    buffers.extend(matches!(graph[table].op, Op::Const(_)).then_some(table));
                }
                _ => {}
            }
        }
        let mut buffers: Vec<_> =
            buffers.into_iter().filter(|id| !layout.offsets.contains_key(id)).collect();
        // Small buffers first keeps the busy ones in few cache lines.
        buffers.sort_by_key(|&id| graph[id].bytes());
        for id in buffers {
            let offset =
                layout.reserve(if graph[id].is_scalar() { 8 } else { graph[id].bytes().max(16) });
            layout.offsets.insert(id, offset);
            layout.constants.extend(matches!(graph[id].op, Op::Const(_)).then_some(id));
        }
        layout.zeros = layout.reserve(longest_run + OVERREAD);
        ensure!(
            layout.size <= LARGEST_ARENA,
            "the design needs {} MiB to simulate; the limit is 2048",
            layout.size >> 20
        );
        Ok(layout)
    }

    fn reserve(&mut self, bytes: usize) -> usize {
        let alignment = bytes.next_power_of_two().min(Arena::ALIGNMENT);
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + bytes.next_multiple_of(alignment);
        offset
    }

    fn flag(&mut self, reads: Vec<Id>) -> usize {
        let flag = self.reserve(8);
        reads.into_iter().for_each(|cell| self.readers.entry(cell).or_default().push(flag));
        flag
    }

    pub fn readers(&self, cell: Id) -> &[usize] {
        self.readers.get(&cell).map_or(&[], Vec::as_slice)
    }

    pub fn slot(&self, graph: &Graph, id: Id) -> Slot {
        let container = if graph[id].is_scalar() { 8 } else { graph[id].container() };
        Slot { offset: self.offsets[&id], container, ty: graph[id].ty }
    }

    /// Makes room in the arena, and fills in the constant tables.
    pub fn install(&self, graph: &Graph, arena: &mut Arena) {
        arena.grow(self.size);
        for &id in &self.constants {
            if let Op::Const(values) = &graph[id].op {
                arena.write(self.slot(graph, id), values.iter().map(|&value| value as u64).cycle());
            }
        }
    }
}
