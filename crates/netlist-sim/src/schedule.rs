//! Groups what a clock edge does into jobs, and orders them so that most write in place.
//!
//! A job that reads a register runs before the job that writes it. Where that cannot be, the new
//! value waits in a staging cell, and a commit job at the end of the edge copies it over.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::flatten::{Flat, Memory};
use crate::graph::{Graph, Id};
use crate::tasks::SMALL;

/// `target <= value`. The target is a cell, or a word of a memory.
#[derive(Clone, Copy)]
pub(crate) struct Update {
    pub target: Id,
    pub value: Id,
    /// Whether the target is a staging cell, whose commit job must run even if it is unchanged.
    pub staged: bool,
}

impl Update {
    pub fn new(target: Id, value: Id) -> Update {
        Update { target, value, staged: false }
    }

    /// The cell that it writes.
    pub fn cell(&self, graph: &Graph) -> Id {
        graph[self.target].args.first().copied().unwrap_or(self.target)
    }
}

/// Updates that happen where `enable` is 1.
pub(crate) struct Group {
    pub enable: Option<Id>,
    pub updates: Vec<Update>,
}

impl Group {
    pub fn roots(&self) -> impl Iterator<Item = Id> {
        self.enable.into_iter().chain(self.updates.iter().map(|update| update.value))
    }
}

/// Work that is skipped unless a cell that it reads has changed since it last ran.
pub(crate) struct Job {
    pub groups: Vec<Group>,
}

impl Job {
    pub fn new(enable: Option<Id>, updates: Vec<Update>) -> Job {
        Job { groups: vec![Group { enable, updates }] }
    }

    /// Jobs that copy each value into its cell.
    pub fn copying(graph: &Graph, updates: impl Iterator<Item = Update>) -> Vec<Job> {
        let (scalars, vectors): (Vec<_>, _) = updates.partition(|u| graph[u.target].is_scalar());
        let vectors = vectors.into_iter().map(|update| vec![update]);
        vectors.chain([scalars]).map(|updates| Job::new(None, updates)).collect()
    }

    pub fn roots(&self) -> impl Iterator<Item = Id> {
        self.groups.iter().flat_map(Group::roots)
    }

    pub fn updates(&self) -> impl Iterator<Item = &Update> {
        self.groups.iter().flat_map(|group| &group.updates)
    }
}

/// One job for the scalar registers of each instance, and one for each vector register.
pub(crate) fn register_jobs(flat: &Flat) -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut scalars: BTreeMap<usize, BTreeMap<Option<Id>, Vec<Update>>> = BTreeMap::new();
    for register in &flat.registers {
        let update = Update::new(register.cell, register.next);
        let enable = register.enable.filter(|&enable| flat.graph.value(enable) != Some(1));
        if flat.graph[register.cell].is_scalar() {
            scalars.entry(register.unit).or_default().entry(enable).or_default().push(update);
        } else {
            jobs.push(Job::new(enable, vec![update]));
        }
    }
    jobs.extend(scalars.into_values().map(|groups| Job {
        groups: groups.into_iter().map(|(enable, updates)| Group { enable, updates }).collect(),
    }));
    jobs
}

/// The job that stages a memory's write, and the one that commits it.
pub(crate) fn memory_jobs(graph: &mut Graph, memory: &Memory) -> (Job, Job) {
    let [address, word] = [memory.address, memory.word].map(|value| Update {
        target: graph.cell(graph[value].ty),
        value,
        staged: true,
    });
    let target = graph.word(memory.cell, address.target, graph[word.value].ty.lanes, memory.depth);
    let commit = Job::new(None, vec![Update::new(target, word.target)]);
    (Job::new(Some(memory.enable), vec![address, word]), commit)
}

#[derive(Default)]
pub(crate) struct Order {
    pub jobs: Vec<Job>,
    pub commits: Vec<Job>,
    /// Each staged register and its staging cell, which are equal between clock edges.
    pub stages: Vec<(Id, Id)>,
}

/// Takes next, each time, the job with the fewest bytes that a later job still has to read.
pub(crate) fn order(graph: &mut Graph, jobs: Vec<Job>, tasks: &BTreeSet<Id>) -> Order {
    let mut unread: HashMap<Id, usize> = HashMap::new();
    let mut waiting = Vec::new();
    for job in jobs {
        let mut reads = graph.support(job.roots());
        reads.retain(|&cell| job.updates().all(|update| update.target != cell));
        reads.iter().for_each(|&cell| *unread.entry(cell).or_default() += 1);
        waiting.push((job, reads));
    }
    let mut order = Order::default();
    loop {
        let is_unread = |cell: &Id| unread.get(cell).is_some_and(|&readers| readers > 0);
        let cost = |&number: &usize| -> usize {
            let targets = waiting[number].0.updates().map(|update| update.target);
            targets.filter(is_unread).map(|cell| graph[cell].bytes().max(16)).sum()
        };
        let Some(next) = (0..waiting.len()).min_by_key(cost) else { return order };
        let (mut job, reads) = waiting.remove(next);
        let read_late = read_after_own_write(graph, &job, tasks);
        let mut commits = Vec::new();
        for update in job.groups.iter_mut().flat_map(|group| &mut group.updates) {
            if is_unread(&update.target) || read_late.contains(&update.target) {
                let stage = graph.cell(graph[update.target].ty);
                commits.push(Update::new(update.target, stage));
                order.stages.push((update.target, stage));
                (update.target, update.staged) = (stage, true);
            }
        }
        order.commits.extend((!commits.is_empty()).then(|| Job::new(None, commits)));
        order.jobs.push(job);
        for cell in reads {
            unread.entry(cell).and_modify(|readers| *readers -= 1);
        }
    }
}

/// The cells that a job might read from memory after it has begun to write.
fn read_after_own_write(graph: &Graph, job: &Job, tasks: &BTreeSet<Id>) -> HashSet<Id> {
    let is_inline = |id: Id| !tasks.contains(&id);
    let late: Vec<Id> = match job.updates().next() {
        // The job itself keeps old scalars at hand, but a task looks them up.
        Some(first) if graph[first.target].is_scalar() => {
            let inline = graph.cone(job.roots(), is_inline).into_iter();
            graph.support(inline.filter(|&id| !is_inline(id)))
        }
        // A large vector is stored as it is computed, which is safe only lane by lane.
        Some(first) if graph[first.target].bytes() > SMALL => {
            let inline = graph.cone([first.value], is_inline).into_iter();
            let moving = inline.filter(|&id| !graph[id].is_lanewise() && is_inline(id));
            graph.cone(moving.flat_map(|id| graph[id].args.clone()), is_inline)
        }
        _ => Vec::new(),
    };
    late.into_iter().collect()
}
