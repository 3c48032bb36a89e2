//! Holds and runs generated machine code. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::sync::Mutex;

use cranelift_jit::JITModule;
use cranelift_module::FuncId;

use crate::arena::Arena;

type Entry = unsafe extern "C" fn(arena: *mut u8);

/// The functions compiled for one layout.
pub(crate) struct Code {
    /// Only ever used to free the code; the mutex lets threads share it.
    module: Mutex<Option<JITModule>>,
    entries: Vec<Entry>,
    arena_size: usize,
}

impl Code {
    /// `entries` are finalised functions of one pointer, to an arena of `arena_size` bytes.
    pub fn new(module: JITModule, entries: &[FuncId], arena_size: usize) -> Code {
        let entry = |&id: &FuncId| {
            // SAFETY: the emitter declares every function with the C convention and this signature.
            unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) }
        };
        let entries = entries.iter().map(entry).collect();
        Code { module: Mutex::new(Some(module)), entries, arena_size }
    }

    #[inline]
    pub fn run(&self, entry: usize, arena: &mut Arena) {
        let bytes = arena.bytes_mut();
        assert!(bytes.len() >= self.arena_size);
        // SAFETY: the code lives as long as `self`, and touches only its layout's buffers, which
        // lie in these bytes. An index found at run time is bounded by a comparison or by its
        // type, since every writer of the arena cuts lanes to their width.
        unsafe { self.entries[entry](bytes.as_mut_ptr()) }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: `run` borrows `self`, so no code is running, and the entries go with it.
            unsafe { module.free_memory() }
        }
    }
}
