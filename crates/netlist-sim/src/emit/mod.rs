//! Writes jobs and tasks as Cranelift functions of one argument, the arena.
//!
//! Values are made on demand, one lane or one SIMD register at a time, and remembered for as long
//! as the code that made them is sure to have run. Cranelift's optimiser is off: it would move all
//! arithmetic behind all loads, and the graph is already free of repeats.

mod jobs;
mod memory;
mod operators;
mod reduce;
mod scalar;
mod store;
mod vector;
mod wiring;

use std::collections::HashMap;

use anyhow::{Result, ensure};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, Inst, InstBuilder, Value};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use crate::code::Code;
use crate::graph::{Graph, Id, Position};
use crate::layout::Layout;
use crate::schedule::Job;

/// Bytes in a SIMD register.
const REGISTER: usize = 16;

/// Compiles an entry point for each list of numbers of `jobs`.
pub(crate) fn compile(
    graph: &Graph,
    layout: &Layout,
    jobs: &[&Job],
    entries: &[Vec<usize>],
) -> Result<Code> {
    let flags = [("opt_level", "none"), ("enable_verifier", "false"), ("unwind_info", "false")];
    let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names())?);
    ensure!(
        module.isa().pointer_type() == I64 && cfg!(target_endian = "little"),
        "the simulator needs a 64-bit little-endian processor"
    );
    let mut tasks: Vec<Id> = layout.task_flags.keys().copied().collect();
    tasks.sort();
    let mut functions = HashMap::new();
    for task in tasks {
        let function = define(&mut module, graph, layout, &functions, |code| code.task(task))?;
        functions.insert(task, function);
    }
    let entry = |numbers: &Vec<usize>| {
        define(&mut module, graph, layout, &functions, |code| {
            numbers.iter().for_each(|&job| code.job(jobs[job], layout.job_flags[job]));
        })
    };
    let entries = entries.iter().map(entry).collect::<Result<Vec<_>>>()?;
    module.finalize_definitions()?;
    Ok(Code::new(module, &entries, layout.size))
}

fn define(
    module: &mut JITModule,
    graph: &Graph,
    layout: &Layout,
    functions: &HashMap<Id, FuncId>,
    body: impl FnOnce(&mut Emitter),
) -> Result<FuncId> {
    let mut context = module.make_context();
    context.func.signature.params.push(AbiParam::new(I64));
    let id = module.declare_anonymous_function(&context.func.signature)?;
    let mut cursor = FuncCursor::new(&mut context.func);
    let entry = cursor.func.dfg.make_block();
    let arena = cursor.func.dfg.append_block_param(entry, I64);
    cursor.insert_block(entry);
    let mut emitter = Emitter {
        graph,
        layout,
        functions,
        module,
        cursor,
        arena,
        task: None,
        known: HashMap::new(),
        learned: Vec::new(),
        looping: None,
    };
    body(&mut emitter);
    emitter.cursor.ins().return_(&[]);
    module.define_function(id, &mut context).map_err(|error| anyhow::anyhow!("{error:?}"))?;
    Ok(id)
}

/// The lanes of a node that fill one SIMD register, from its lowest. The rest of it is arbitrary.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    at: Position,
    count: usize,
    /// Bytes a lane in the register; at least the node's own container.
    container: usize,
}

impl Span {
    fn capacity(self) -> usize {
        REGISTER / self.container
    }
}

/// Something that the code so far has worked out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Lane(Id, Position),
    Vector(Id, Span),
    /// One-bit lanes as all ones or all zeros.
    Mask(Id, Span),
    /// Where a run starts.
    Address(Id),
    /// A base address moved by this many bytes for each turn of the loop.
    Moving(Value, usize),
    /// The task's buffer is up to date.
    Fresh(Id),
}

struct Loop {
    turn: Value,
    /// The jump into the loop, before which go the values that no turn changes.
    entry: Inst,
    known: HashMap<Key, Value>,
}

struct Emitter<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    functions: &'a HashMap<Id, FuncId>,
    module: &'a mut JITModule,
    cursor: FuncCursor<'a>,
    arena: Value,
    /// The task whose function this is.
    task: Option<Id>,
    known: HashMap<Key, Value>,
    /// The keys of `known`, oldest first.
    learned: Vec<Key>,
    looping: Option<Loop>,
}

impl Emitter<'_> {
    /// Makes a value once. Unless it `moves` with the loop, it is made before the loop.
    fn once(&mut self, key: Key, moves: bool, make: impl FnOnce(&mut Self) -> Value) -> Value {
        let in_loop = self.looping.as_ref().and_then(|looping| looping.known.get(&key));
        if let Some(&value) = in_loop.or_else(|| self.known.get(&key)) {
            return value;
        }
        let (outside, here) = (self.looping.take_if(|_| !moves), self.cursor.position());
        if let Some(looping) = &outside {
            self.cursor.goto_inst(looping.entry);
        }
        let value = make(self);
        if let Some(looping) = &mut self.looping {
            looping.known.insert(key, value);
        } else {
            self.known.insert(key, value);
            self.learned.push(key);
        }
        if outside.is_some() {
            self.cursor.set_position(here);
            self.looping = outside;
        }
        value
    }

    fn block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    /// Fills `block`, which goes on to `after`, and forgets what it worked out.
    fn arm(&mut self, block: Block, after: Block, body: impl FnOnce(&mut Self)) {
        let before = self.learned.len();
        self.cursor.insert_block(block);
        body(self);
        self.cursor.ins().jump(after, &[]);
        for key in self.learned.drain(before..) {
            self.known.remove(&key);
        }
    }

    fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.block(), self.block());
        self.cursor.ins().brif(condition, then, &[], after, &[]);
        self.arm(then, after, body);
        self.cursor.insert_block(after);
    }

    /// Runs `body(true)` or `body(false)`.
    fn either(&mut self, condition: Value, mut body: impl FnMut(&mut Self, bool)) {
        let (then, otherwise, after) = (self.block(), self.block(), self.block());
        self.cursor.ins().brif(condition, then, &[], otherwise, &[]);
        self.arm(then, after, |this| body(this, true));
        self.arm(otherwise, after, |this| body(this, false));
        self.cursor.insert_block(after);
    }

    /// Runs `body`, which must not branch, `turns` times.
    fn repeat(&mut self, turns: usize, body: impl FnOnce(&mut Self)) {
        let (head, after) = (self.block(), self.block());
        let turn = self.cursor.func.dfg.append_block_param(head, I64);
        let zero = self.cursor.ins().iconst(I64, 0);
        let entry = self.cursor.ins().jump(head, &[zero.into()]);
        self.cursor.insert_block(head);
        self.looping = Some(Loop { turn, entry, known: HashMap::new() });
        body(self);
        self.looping = None;
        let next = self.cursor.ins().iadd_imm_s(turn, 1);
        let more = self.cursor.ins().icmp_imm_s(IntCC::NotEqual, next, turns as i64);
        self.cursor.ins().brif(more, head, &[next.into()], after, &[]);
        self.cursor.insert_block(after);
    }
}
