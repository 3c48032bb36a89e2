//! Chooses the nodes that get a buffer and a function of their own.
//!
//! Such a *task* runs when its value is needed and one of its cells has changed. Every other node
//! is computed in machine registers, inside the loop of whatever uses it.

use std::collections::{BTreeSet, HashMap};

use crate::graph::{Graph, Id, Op};

/// Up to this many bytes, computing a value again is cheaper than keeping it.
pub(crate) const SMALL: usize = 64;
/// A join of one row does not repeat, so above this many bytes it is written part by part.
const LARGEST_UNROLLED_JOIN: usize = 512;

/// The loops that want a node's lanes.
#[derive(Clone, Copy, PartialEq)]
enum Users {
    /// It is the value that one loop stores.
    Store(usize),
    /// One loop wants each lane once.
    Loop(usize),
    /// So does a reduction, which multiplies the code of what it reads.
    Reduction(usize),
    /// Several loops, or one that wants lanes again or out of order.
    Many,
    /// It is indexed at run time, so it needs an address.
    Table,
}

impl Users {
    fn owner(self) -> Option<usize> {
        match self {
            Users::Store(owner) | Users::Loop(owner) | Users::Reduction(owner) => Some(owner),
            Users::Many | Users::Table => None,
        }
    }

    fn and(self, other: Users) -> Users {
        match (self, other) {
            (Users::Table, _) | (_, Users::Table) => Users::Table,
            _ if self.owner() != other.owner() => Users::Many,
            (Users::Reduction(_), _) => self,
            _ => other,
        }
    }
}

pub(crate) fn is_long_join(graph: &Graph, id: Id) -> bool {
    graph[id].op == Op::Join { rows: 1 } && graph[id].bytes() > LARGEST_UNROLLED_JOIN
}

/// `roots` has an entry for every place where a value is stored or tested.
pub(crate) fn choose(graph: &Graph, roots: impl Iterator<Item = Id>) -> BTreeSet<Id> {
    let mut users: HashMap<Id, Users> = HashMap::new();
    let add = |users: &mut HashMap<Id, Users>, id, new| {
        users.entry(id).and_modify(|old| *old = old.and(new)).or_insert(new);
    };
    let mut loops = 0;
    for root in roots {
        add(&mut users, root, Users::Store(loops));
        loops += 1;
    }
    let mut tasks = BTreeSet::new();
    for id in graph.ids().rev() {
        let Some(mut own) = users.get(&id).copied() else { continue };
        if is_task(graph, id, own) {
            tasks.insert(id);
            own = Users::Store(loops);
            loops += 1;
        }
        for (number, &arg) in graph[id].args.iter().enumerate() {
            let passed = match (&graph[id].op, own.owner()) {
                (Op::Run { .. } | Op::Gather { .. }, _) if number == 0 => Users::Table,
                (Op::Shuffle(_) | Op::Repack | Op::Gather { .. }, _) | (_, None) => Users::Many,
                (Op::Reduce { .. }, Some(owner)) => Users::Reduction(owner),
                (_, Some(owner)) if own == Users::Store(owner) => Users::Loop(owner),
                _ => own,
            };
            add(&mut users, arg, passed);
        }
    }
    tasks
}

fn is_task(graph: &Graph, id: Id, users: Users) -> bool {
    let node = &graph[id];
    match &node.op {
        Op::Cell | Op::Const(_) | Op::Run { .. } => false,
        _ if users == Users::Table => true,
        Op::Convert if !graph.wraps(id) => false,
        Op::Shuffle(map) if map.inner_stride() <= 1 => false,
        Op::Reduce { .. } => {
            graph[node.args[0]].bytes() > SMALL
                && matches!(users, Users::Many | Users::Reduction(_))
        }
        _ if is_long_join(graph, id) => !matches!(users, Users::Store(_)),
        _ => node.bytes() > SMALL && users == Users::Many,
    }
}
