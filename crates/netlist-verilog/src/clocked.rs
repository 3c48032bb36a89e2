//! The clocked blocks: one for the registers that reset, and one for those that do not.

use netlist::{CLOCK, RESET, SignalId, Statement};
use rust_hdl::core::ast::{
    VerilogBlockOrConditional as Else, VerilogCase, VerilogConditional, VerilogMatch,
    VerilogStatement,
};

use crate::expr::Expr;
use crate::raw;
use crate::sheet::Sheet;
use crate::writer::Writer;

/// The statements as far as they concern the `kept` registers.
pub(crate) fn only(statements: &[Statement], kept: &dyn Fn(SignalId) -> bool) -> Vec<Statement> {
    let narrow = |statement: &Statement| match statement {
        Statement::Assign { register, .. } => kept(*register).then(|| statement.clone()),
        Statement::If { condition, then, otherwise } => {
            let (then, otherwise) = (only(then, kept), only(otherwise, kept));
            let is_empty = then.is_empty() && otherwise.is_empty();
            (!is_empty).then_some(Statement::If { condition: *condition, then, otherwise })
        }
        Statement::Case { selector, arms } => {
            let arms = arms.iter().map(|(code, body)| (*code, only(body, kept)));
            let arms: Vec<_> = arms.filter(|(_, body)| !body.is_empty()).collect();
            (!arms.is_empty()).then_some(Statement::Case { selector: *selector, arms })
        }
    };
    statements.iter().filter_map(narrow).collect()
}

/// The first register assigned in a statement that [`only`] gave.
pub(crate) fn first_register(statement: &Statement) -> SignalId {
    match statement {
        Statement::Assign { register, .. } => *register,
        Statement::If { then, otherwise, .. } => {
            first_register(then.first().unwrap_or_else(|| &otherwise[0]))
        }
        Statement::Case { arms, .. } => first_register(&arms[0].1[0]),
    }
}

pub(crate) fn when(test: Expr, then: Vec<VerilogStatement>, otherwise: Else) -> VerilogStatement {
    VerilogStatement::If(VerilogConditional { test: test.ast, then, otherwise })
}

fn else_branch(mut statements: Vec<VerilogStatement>) -> Else {
    match statements[..] {
        [] => Else::None,
        [VerilogStatement::If(_)] => Else::Conditional(Box::new(statements.remove(0))),
        _ => Else::Block(statements),
    }
}

impl Writer<'_> {
    pub fn clocked_blocks(&mut self) {
        let module = self.module;
        let mut resets = Vec::new();
        let mut has_reset = vec![false; module.nodes.len()];
        for register in &module.registers {
            if let Some(bits) = register.reset
                && self.plan[register.signal].is_live
            {
                let ty = module[register.signal].ty;
                let value = match bits {
                    0 => Expr::zeros(ty.bits()),
                    _ => Expr::literal(ty, bits).repeat(ty.lanes),
                };
                let value = self.first_state(register.signal).unwrap_or(value);
                resets.push(self.update(register.signal, value));
                has_reset[register.signal.0] = true;
            }
        }
        let mut blocks = Vec::new();
        if !resets.is_empty() {
            let running = self.statements(&only(&module.statements, &|id| has_reset[id.0]));
            let in_reset = self.sheet.read_all(self.controls[RESET]).logical_not();
            blocks.push(vec![when(in_reset, resets, else_branch(running))]);
        }
        let free = only(&module.statements, &|id| self.plan[id].is_live && !has_reset[id.0]);
        if !free.is_empty() {
            blocks.push(self.statements(&free));
        }
        for statements in blocks {
            self.sheet.read_all(self.controls[CLOCK]);
            self.sheet.add("", 1, Sheet::clocked(statements));
        }
    }

    /// The name of the state that a state machine resets to.
    fn first_state(&mut self, register: SignalId) -> Option<Expr> {
        let module = self.module;
        let machine = module.state_machines.iter().find(|machine| machine.signal == register)?;
        // The builder makes the states' constants right after the register.
        let code = SignalId(register.0 + 1);
        let node = module.nodes.get(code.0)?;
        let is_first = node.name.as_ref()?.starts_with(&machine.states[0].to_uppercase())
            && (node.ty, &node.op) == (module[register].ty, &netlist::Op::Const(vec![0]));
        is_first.then(|| self.whole(code))
    }

    fn update(&mut self, register: SignalId, value: Expr) -> VerilogStatement {
        let target =
            self.sheet.place(self.nets[&register], &0.into(), self.module[register].ty.lanes);
        VerilogStatement::Assignment(target.ast, value.ast)
    }

    fn statements(&mut self, statements: &[Statement]) -> Vec<VerilogStatement> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> VerilogStatement {
        match statement {
            Statement::Assign { register, value } => {
                let value = self.assigned(*value);
                self.update(*register, value)
            }
            Statement::If { condition, then, otherwise } if then.is_empty() => {
                when(self.inverse(*condition, &0.into()), self.statements(otherwise), Else::None)
            }
            Statement::If { condition, then, otherwise } => {
                let (test, then) = (self.whole(*condition), self.statements(then));
                when(test, then, else_branch(self.statements(otherwise)))
            }
            Statement::Case { selector, arms } => {
                let test = self.whole(*selector).ast;
                let mut arm = |(code, body): &(SignalId, Vec<Statement>)| VerilogCase {
                    condition: self.whole(*code).text(),
                    block: self.statements(body),
                };
                let mut cases: Vec<_> = arms.iter().map(&mut arm).collect();
                cases.push(VerilogCase { condition: raw::DEFAULT_ARM.0.into(), block: Vec::new() });
                VerilogStatement::Match(VerilogMatch { test, cases })
            }
        }
    }
}
