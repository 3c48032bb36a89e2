//! Jobs, tasks, and the flags that decide which of them run.

use std::collections::{BTreeMap, HashSet};

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_module::Module;

use super::operators::lane_type;
use super::{Emitter, Key};
use crate::graph::{Id, Op};
use crate::schedule::{Group, Job, Update};
use crate::tasks::SMALL;

/// Above this many readers, a branch is cheaper than or-ing a change into each flag.
const MOST_READERS_WITHOUT_A_BRANCH: usize = 4;

impl Emitter<'_> {
    /// Runs `body` if a flag is raised, after lowering it.
    fn when_raised(&mut self, flag: usize, body: impl FnOnce(&mut Self)) {
        let flag = self.in_arena(flag);
        let raised = self.load(I64, flag);
        self.when(raised, |this| {
            let zero = this.constant(I64, 0);
            this.store(zero, flag);
            body(this);
        });
    }

    fn raise(&mut self, flags: &[usize]) {
        for &flag in flags {
            let one = self.constant(I64, 1);
            self.store(one, self.in_arena(flag));
        }
    }

    /// Raises the flags unless `change` is 0.
    fn raise_if(&mut self, change: Value, flags: &[usize]) {
        if flags.len() > MOST_READERS_WITHOUT_A_BRANCH {
            self.when(change, |this| this.raise(flags));
            return;
        }
        for &flag in flags {
            let old = self.load(I64, self.in_arena(flag));
            let new = self.cursor.ins().bor(old, change);
            self.store(new, self.in_arena(flag));
        }
    }

    /// Brings up to date the tasks that `roots` read.
    pub(super) fn refresh(&mut self, roots: impl IntoIterator<Item = Id>) {
        let (functions, own) = (self.functions, self.task);
        let is_task = |id: Id| functions.contains_key(&id) && own != Some(id);
        for task in self.graph.cone(roots, |id| !is_task(id)).into_iter().filter(|&id| is_task(id))
        {
            self.once(Key::Fresh(task), false, |this| {
                this.when_raised(this.layout.task_flags[&task], |this| {
                    let function =
                        this.module.declare_func_in_func(functions[&task], this.cursor.func);
                    this.cursor.ins().call(function, &[this.arena]);
                });
                this.arena
            });
        }
    }

    pub(super) fn task(&mut self, id: Id) {
        let to = self.destination(id);
        self.task = Some(id);
        if self.graph[id].is_scalar() {
            self.refresh([id]);
            let value = self.scalar(id);
            self.store(value, to.start);
        } else {
            self.store_lanes(id, to);
        }
    }

    pub(super) fn job(&mut self, job: &Job, flag: usize) {
        // While such a job is disabled its flag can stay raised, and data need not wake it.
        if let [Group { enable: Some(enable), updates }] = &job.groups[..]
            && self.graph[*enable].op == Op::Cell
        {
            let enable = self.load(I64, self.in_arena(self.layout.offsets[enable]));
            self.when(enable, |this| this.when_raised(flag, |this| this.updates(updates)));
            return;
        }
        self.when_raised(flag, |this| {
            for (number, group) in job.groups.iter().enumerate() {
                // Later groups must see the old values, so those are loaded before the branch.
                let later = job.groups[number + 1..].iter().flat_map(Group::roots);
                let read_later: HashSet<_> = this.graph.support(later).into_iter().collect();
                for update in
                    group.updates.iter().filter(|update| read_later.contains(&update.target))
                {
                    this.scalar(update.target);
                }
                let Some(enable) = group.enable else {
                    this.updates(&group.updates);
                    continue;
                };
                this.refresh([enable]);
                let enable = this.scalar(enable);
                this.when(enable, |this| this.updates(&group.updates));
            }
        });
    }

    fn updates(&mut self, updates: &[Update]) {
        // For each set of readers, whether anything changed; `None` is taken as yes.
        let mut changes: BTreeMap<&[usize], Option<Value>> = BTreeMap::new();
        for update in updates {
            let readers = self.layout.readers(update.cell(self.graph));
            let change = self.update(update, !update.staged && !readers.is_empty());
            let all = match (changes.get(readers), change) {
                (Some(&Some(others)), Some(change)) => Some(self.cursor.ins().bor(others, change)),
                (Some(_), _) => None,
                (None, _) => change,
            };
            changes.insert(readers, all);
        }
        for (readers, change) in changes {
            match change {
                Some(change) => self.raise_if(change, readers),
                None => self.raise(readers),
            }
        }
    }

    /// If asked to `compare`, and if that is cheap, gives a value that is 0 if nothing changed.
    fn update(&mut self, update: &Update, compare: bool) -> Option<Value> {
        let (target, to) = (&self.graph[update.target], self.destination(update.target));
        if target.bytes() > SMALL {
            self.store_lanes(update.value, to);
            return None;
        }
        self.refresh([update.value]);
        if !target.is_scalar() {
            return Some(self.store_small(update.value, to)).filter(|_| compare);
        }
        let new = self.scalar(update.value);
        // This also keeps the old value at hand for the updates that follow.
        let old = compare.then(|| self.scalar(update.target));
        let is_word = target.op == Op::Cell || to.container == 8;
        let bits =
            if is_word { new } else { self.cursor.ins().ireduce(lane_type(to.container), new) };
        self.store(bits, to.start);
        old.map(|old| self.cursor.ins().bxor(old, new))
    }
}
