//! Conditions and state machines.

use crate::{Builder, Op, Signal, StateMachine, Statement, Ty};

/// The `if` just made by [`Builder::when`], to which an `else` can be added.
pub struct When<'m> {
    builder: &'m Builder,
    /// How many `else if`s lead from the scope's last statement to the open `else`.
    depth: usize,
}

/// A state machine's register.
#[derive(Clone, Copy)]
pub struct Fsm<'m> {
    register: Signal<'m>,
}

/// One named state of an [`Fsm`].
#[derive(Clone, Copy)]
pub struct State<'m> {
    register: Signal<'m>,
    code: Signal<'m>,
}

impl Builder {
    pub(crate) fn push(&self, statement: Statement) {
        if let Some(scope) = self.draft.borrow_mut().scopes.last_mut() {
            scope.push(statement);
        }
    }

    fn capture(&self, body: impl FnOnce()) -> Vec<Statement> {
        self.draft.borrow_mut().scopes.push(Vec::new());
        body();
        self.draft.borrow_mut().scopes.pop().unwrap_or_default()
    }

    /// Runs `body` outside any enclosing condition.
    pub(crate) fn unconditionally(&self, body: impl FnOnce()) {
        let statements = self.capture(body);
        self.draft.borrow_mut().scopes[0].extend(statements);
    }

    /// The [`Signal::set`]s in `body` happen only in cycles where `condition` is 1.
    #[track_caller]
    pub fn when<'m>(&'m self, condition: Signal<'m>, body: impl FnOnce()) -> When<'m> {
        self.require_type(condition, Ty::BIT);
        let then = self.capture(body);
        self.push(Statement::If { condition: condition.id(), then, otherwise: Vec::new() });
        When { builder: self, depth: 0 }
    }

    /// A state machine that resets to the first of `states`.
    pub fn fsm<const N: usize>(&self, name: &str, states: [&str; N]) -> (Fsm<'_>, [State<'_>; N]) {
        let register = self.register_reset(name, Ty::index(N), 0);
        let names = states.iter().map(|state| state.to_string()).collect();
        let machine = StateMachine { signal: register.id(), states: names };
        self.draft.borrow_mut().module.state_machines.push(machine);
        let states = std::array::from_fn(|number| {
            let code = self.node(register.ty(), Op::Const(vec![number as u64]));
            State { register, code: code.named(&states[number].to_uppercase()) }
        });
        (Fsm { register }, states)
    }
}

impl<'m> When<'m> {
    /// `else if`.
    #[track_caller]
    pub fn or_when(self, condition: Signal<'m>, body: impl FnOnce()) -> When<'m> {
        let When { builder, depth } = self;
        builder.require_type(condition, Ty::BIT);
        self.otherwise(|| {
            builder.when(condition, body);
        });
        When { builder, depth: depth + 1 }
    }

    /// `else`.
    pub fn otherwise(self, body: impl FnOnce()) {
        fn attach(scope: &mut [Statement], depth: usize, body: Vec<Statement>) -> bool {
            match scope.last_mut() {
                Some(Statement::If { otherwise, .. }) if depth > 0 => {
                    attach(otherwise, depth - 1, body)
                }
                Some(Statement::If { otherwise, .. }) if otherwise.is_empty() => {
                    *otherwise = body;
                    true
                }
                _ => false,
            }
        }
        let body = self.builder.capture(body);
        let attached = (self.builder.draft.borrow_mut().scopes.last_mut())
            .is_some_and(|scope| attach(scope, self.depth, body));
        self.builder.require(attached, || "`otherwise` must directly follow its `when`".to_owned());
    }
}

impl<'m> Fsm<'m> {
    /// The register, whose value is the state's position in the list.
    pub fn signal(self) -> Signal<'m> {
        self.register
    }
}

impl<'m> State<'m> {
    /// 1 while the machine is in this state.
    pub fn active(self) -> Signal<'m> {
        self.register.is(self.code)
    }

    /// Makes this the next state, under the enclosing conditions.
    pub fn enter(self) {
        self.register.set(self.code);
    }

    /// What happens in this state. Neighbouring calls for one machine form one `case`.
    pub fn run(self, body: impl FnOnce()) {
        let m = self.register.builder();
        let arm = (self.code.id(), m.capture(body));
        if let Some(Statement::Case { selector, arms }) =
            m.draft.borrow_mut().scopes.last_mut().and_then(|scope| scope.last_mut())
            && *selector == self.register.id()
            && arms.iter().all(|(code, _)| *code != arm.0)
        {
            arms.push(arm);
            return;
        }
        m.push(Statement::Case { selector: self.register.id(), arms: vec![arm] });
    }
}
