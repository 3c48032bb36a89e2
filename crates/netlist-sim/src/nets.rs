//! Lifts control logic out of the jobs that use it.
//!
//! A *net* is a cell that holds an enable, or a scalar that several jobs need. It is settled once,
//! before the clock edge, and wakes its readers only when its own value changes.

use std::collections::{HashMap, HashSet};

use crate::graph::{Graph, Id, Op};
use crate::schedule::{Job, Update};

/// With fewer operators than this, a value is cheaper to compute again than to keep.
const FEWEST_OPERATORS: usize = 4;

/// Turns nodes into nets. Gives the jobs that settle them, in the order in which they must run.
pub(crate) fn lift<'a>(graph: &mut Graph, jobs: impl Iterator<Item = &'a Job>) -> Vec<Job> {
    let mut settling: Vec<Job> = Vec::new();
    let mut by_support = HashMap::new();
    for net in choose(graph, jobs) {
        if operators(graph, net) < FEWEST_OPERATORS {
            continue;
        }
        let update = Update::new(net, graph.replace_with_cell(net));
        let mut support = graph.support([update.value]);
        support.sort();
        let job = *by_support.entry(support).or_insert_with(|| {
            settling.push(Job::new(None, Vec::new()));
            settling.len() - 1
        });
        settling[job].groups[0].updates.push(update);
    }
    settling
}

/// The candidates, operands first. Logic under an enable is left there, where it seldom runs.
fn choose<'a>(graph: &Graph, jobs: impl Iterator<Item = &'a Job>) -> Vec<Id> {
    // The one job or net that needs a node; `None` for several.
    let mut owners: HashMap<Id, Option<usize>> = HashMap::new();
    let claim = |owners: &mut HashMap<Id, Option<usize>>, id, owner| {
        owners.entry(id).and_modify(|old| *old = old.filter(|_| *old == owner)).or_insert(owner);
    };
    let mut count = 0;
    for job in jobs {
        for group in &job.groups {
            // A job of one group can be skipped on its enable alone, once that is a net.
            let is_own = job.groups.len() > 1;
            match group.enable {
                Some(enable) => claim(&mut owners, enable, is_own.then_some(count)),
                None => group.roots().for_each(|root| claim(&mut owners, root, Some(count))),
            }
        }
        count += 1;
    }
    let mut nets = Vec::new();
    for id in graph.ids().rev() {
        let Some(mut owner) = owners.get(&id).copied() else { continue };
        if owner.is_none() && graph[id].is_scalar() && operators(graph, id) >= FEWEST_OPERATORS {
            nets.push(id);
            owner = Some(count);
            count += 1;
        }
        graph[id].args.iter().for_each(|&arg| claim(&mut owners, arg, owner));
    }
    nets.reverse();
    nets
}

fn operators(graph: &Graph, id: Id) -> usize {
    let cone = graph.cone([id], |_| true).into_iter();
    cone.filter(|&id| !matches!(graph[id].op, Op::Cell | Op::Const(_))).count()
}

/// The numbers of the jobs whose nets can change with `inputs`.
pub(crate) fn reached_from(graph: &Graph, nets: &[Job], mut inputs: HashSet<Id>) -> Vec<usize> {
    let mut reached = Vec::new();
    for (number, job) in nets.iter().enumerate() {
        if graph.support(job.roots()).iter().any(|cell| inputs.contains(cell)) {
            inputs.extend(job.updates().map(|update| update.target));
            reached.push(number);
        }
    }
    reached
}
