//! Turns a module's statements into an enable and a next value for each register.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail};

use crate::{BinaryOp, Module, Node, Op, SignalId, Statement, Ty};

#[derive(Clone, Copy, PartialEq)]
struct Update {
    /// `None` is always.
    enable: Option<SignalId>,
    value: SignalId,
}

type Updates = BTreeMap<SignalId, Update>;

pub(crate) fn derive(module: &mut Module) -> Result<()> {
    let mut logic = Logic { nodes: &mut module.nodes, made: HashMap::new() };
    let updates = logic.block(&module.statements);
    for register in &mut module.registers {
        match updates.get(&register.signal) {
            Some(update) => (register.enable, register.next) = (update.enable, update.value),
            None if register.reset.is_some() => register.next = register.signal,
            None => {
                let name = module.nodes[register.signal.0].name.as_deref().unwrap_or("?");
                bail!("register `{name}` is never set");
            }
        }
    }
    Ok(())
}

struct Logic<'a> {
    nodes: &'a mut Vec<Node>,
    /// Registers under the same conditions share their enables.
    made: HashMap<(Option<BinaryOp>, Vec<SignalId>), SignalId>,
}

impl Logic<'_> {
    fn block(&mut self, statements: &[Statement]) -> Updates {
        let mut updates = Updates::new();
        for statement in statements {
            for (register, later) in self.statement(statement) {
                let update = match (updates.get(&register), later.enable) {
                    (Some(earlier), Some(enable)) => Update {
                        enable: earlier.enable.map(|other| self.gate(BinaryOp::Or, enable, other)),
                        value: self.mux(enable, later.value, earlier.value),
                    },
                    _ => later,
                };
                updates.insert(register, update);
            }
        }
        updates
    }

    fn statement(&mut self, statement: &Statement) -> Updates {
        match statement {
            Statement::Assign { register, value } => {
                Updates::from([(*register, Update { enable: None, value: *value })])
            }
            Statement::If { condition, then, otherwise } => {
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                self.branch(*condition, then, otherwise)
            }
            Statement::Case { selector, arms } => {
                arms.iter().rev().fold(Updates::new(), |rest, (code, body)| {
                    let (matches, arm) =
                        (self.gate(BinaryOp::Eq, *selector, *code), self.block(body));
                    self.branch(matches, arm, rest)
                })
            }
        }
    }

    fn branch(&mut self, condition: SignalId, then: Updates, mut otherwise: Updates) -> Updates {
        let mut updates = Updates::new();
        for (register, a) in then {
            let taken = self.under(condition, a.enable);
            let update = match otherwise.remove(&register) {
                None => Update { enable: Some(taken), value: a.value },
                Some(b) => {
                    let enable = (a.enable.is_some() || b.enable.is_some()).then(|| {
                        let not_taken = self.unless(condition, b.enable);
                        self.gate(BinaryOp::Or, taken, not_taken)
                    });
                    Update { enable, value: self.mux(condition, a.value, b.value) }
                }
            };
            updates.insert(register, update);
        }
        for (register, b) in otherwise {
            updates
                .insert(register, Update { enable: Some(self.unless(condition, b.enable)), ..b });
        }
        updates
    }

    fn under(&mut self, condition: SignalId, enable: Option<SignalId>) -> SignalId {
        enable.map_or(condition, |enable| self.gate(BinaryOp::And, condition, enable))
    }

    fn unless(&mut self, condition: SignalId, enable: Option<SignalId>) -> SignalId {
        let inverse = self.node(Ty::BIT, None, Op::Not(condition));
        self.under(inverse, enable)
    }

    fn gate(&mut self, op: BinaryOp, a: SignalId, b: SignalId) -> SignalId {
        self.node(Ty::BIT, Some(op), Op::Binary(op, a, b))
    }

    fn mux(&mut self, select: SignalId, on_true: SignalId, on_false: SignalId) -> SignalId {
        if on_true == on_false {
            return on_true;
        }
        self.node(self.nodes[on_true.0].ty, None, Op::Mux { select, on_true, on_false })
    }

    fn node(&mut self, ty: Ty, kind: Option<BinaryOp>, op: Op) -> SignalId {
        *self.made.entry((kind, op.operands())).or_insert_with(|| {
            self.nodes.push(Node { ty, op, name: None, doc: None });
            SignalId(self.nodes.len() - 1)
        })
    }
}
