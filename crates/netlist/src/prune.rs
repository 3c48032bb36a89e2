//! Removes logic that nothing observes, so that blocks may compute more than a config uses.

use std::collections::HashMap;

use crate::{MemoryRead, Module, Op, SignalId, Statement};

pub(crate) fn remove_dead_logic(module: &mut Module) {
    module.statements = simplified(std::mem::take(&mut module.statements), module, &|_| true);
    let mut reads = HashMap::new();
    register_reads(&module.statements, &mut Vec::new(), &mut reads);

    let mut live = vec![false; module.nodes.len()];
    let mut pending: Vec<SignalId> = roots(module).into_iter().map(|id| *id).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut live[id.0], true) {
            pending.extend(module[id].op.operands());
            pending.extend(reads.get(&id).into_iter().flatten());
        }
    }

    let is_live = |id: SignalId| live[id.0];
    module.statements = simplified(std::mem::take(&mut module.statements), module, &is_live);
    module.registers.retain(|register| is_live(register.signal));
    module.state_machines.retain(|machine| is_live(machine.signal));
    for (index, register) in module.registers.iter().enumerate() {
        module.nodes[register.signal.0].op = Op::Register(index);
    }
    renumber(module, &live);
}

/// Signals that are seen from outside the module's own logic.
fn roots(module: &mut Module) -> Vec<&mut SignalId> {
    let mut roots: Vec<_> = module.ports.iter_mut().map(|port| &mut port.signal).collect();
    roots.extend(module.covers.iter_mut().map(|cover| &mut cover.signal));
    roots.extend(module.instances.iter_mut().flat_map(|instance| &mut instance.connections));
    for memory in &mut module.memories {
        let (MemoryRead::Registered { enable: read } | MemoryRead::Combinational { address: read }) =
            &mut memory.read;
        roots.extend([read, &mut memory.address, &mut memory.read_data]);
        roots.extend([&mut memory.write_enable, &mut memory.write_data]);
    }
    roots
}

/// Drops constant conditions, empty branches, and assignments to registers that are not `kept`.
fn simplified(
    statements: Vec<Statement>,
    module: &Module,
    kept: &dyn Fn(SignalId) -> bool,
) -> Vec<Statement> {
    let mut result = Vec::new();
    for statement in statements {
        match statement {
            Statement::Assign { register, .. } if kept(register) => result.push(statement),
            Statement::Assign { .. } => {}
            Statement::If { condition, then, otherwise } => {
                let then = simplified(then, module, kept);
                let otherwise = simplified(otherwise, module, kept);
                match &module[condition].op {
                    Op::Const(bits) => result.extend(if bits[0] == 1 { then } else { otherwise }),
                    _ if then.is_empty() && otherwise.is_empty() => {}
                    _ => result.push(Statement::If { condition, then, otherwise }),
                }
            }
            Statement::Case { selector, arms } => {
                let arms: Vec<_> = (arms.into_iter())
                    .map(|(code, body)| (code, simplified(body, module, kept)))
                    .filter(|(_, body)| !body.is_empty())
                    .collect();
                if !arms.is_empty() {
                    result.push(Statement::Case { selector, arms });
                }
            }
        }
    }
    result
}

/// For each register, the values and conditions that decide its next value.
fn register_reads(
    statements: &[Statement],
    conditions: &mut Vec<SignalId>,
    reads: &mut HashMap<SignalId, Vec<SignalId>>,
) {
    let outer = conditions.len();
    for statement in statements {
        match statement {
            Statement::Assign { register, value } => {
                reads.entry(*register).or_default().extend(conditions.iter().chain([value]));
            }
            Statement::If { condition, then, otherwise } => {
                conditions.push(*condition);
                register_reads(then, conditions, reads);
                register_reads(otherwise, conditions, reads);
            }
            Statement::Case { selector, arms } => {
                for (code, body) in arms {
                    conditions.truncate(outer);
                    conditions.extend([selector, code]);
                    register_reads(body, conditions, reads);
                }
            }
        }
        conditions.truncate(outer);
    }
}

fn renumber(module: &mut Module, live: &[bool]) {
    let mut numbers = Vec::with_capacity(live.len());
    for (node, &is_live) in std::mem::take(&mut module.nodes).into_iter().zip(live) {
        numbers.push(SignalId(module.nodes.len()));
        if is_live {
            module.nodes.push(node);
        }
    }
    let rename = |id: &mut SignalId| *id = numbers[id.0];
    roots(module).into_iter().for_each(rename);
    module.nodes.iter_mut().flat_map(|node| node.op.operands_mut()).for_each(rename);
    module.registers.iter_mut().for_each(|register| rename(&mut register.signal));
    module.state_machines.iter_mut().for_each(|machine| rename(&mut machine.signal));
    rename_in(&mut module.statements, &rename);
}

fn rename_in(statements: &mut [Statement], rename: &dyn Fn(&mut SignalId)) {
    for statement in statements {
        match statement {
            Statement::Assign { register, value } => [register, value].into_iter().for_each(rename),
            Statement::If { condition, then, otherwise } => {
                rename(condition);
                rename_in(then, rename);
                rename_in(otherwise, rename);
            }
            Statement::Case { selector, arms } => {
                rename(selector);
                for (code, body) in arms {
                    rename(code);
                    rename_in(body, rename);
                }
            }
        }
    }
}
