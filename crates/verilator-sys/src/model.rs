//! A loaded model and its instances: the whole FFI boundary.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::{io, ptr, slice};

use libloading::Library;

use crate::error::At;
use crate::{Direction, Error, Options, Port, Result, Source, compile, ports};

const _: () = assert!(cfg!(target_endian = "little"), "ports are copied as little-endian bytes");

type Handle = *mut c_void;
/// Null, or why the design stopped.
type Outcome = *const c_char;

/// The functions of `shim.cpp`, and what they were built for.
struct Shim {
    new: unsafe extern "C" fn() -> Handle,
    power_up: unsafe extern "C" fn(Handle, c_int, *mut *mut u8) -> Outcome,
    eval: unsafe extern "C" fn(Handle) -> Outcome,
    tick: unsafe extern "C" fn(Handle, *mut u8) -> Outcome,
    trace: unsafe extern "C" fn(Handle, *const c_char) -> Outcome,
    delete: unsafe extern "C" fn(Handle),
    top: String,
    ports: Vec<Port>,
    can_trace: bool,
    _library: Library,
}

/// A compiled design. Cloning it is cheap.
#[derive(Clone)]
pub struct Model(Arc<Shim>);

/// A port of the [`Model`] that gave it: an index into [`Model::ports`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PortId(pub usize);

/// What registers and memories hold before reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PowerUp {
    /// All zeros.
    Zeros,
    /// Random bits, the same for the same seed.
    Random(u64),
}

impl Model {
    /// Builds module `top` of `sources`, or takes an earlier build from the cache.
    ///
    /// The Verilog becomes native code in this process, so trust it as you would a program.
    pub fn build(sources: &[Source], top: &str, options: &Options) -> Result<Model> {
        let entry = compile::model(sources, top, options)?;
        let ports = ports::parse(&compile::read(&entry.dir.join(compile::HEADER))?)?;
        // SAFETY: the entry's key covers the text of `shim.cpp`, which defines these functions
        // with these signatures. The library stays loaded for as long as the pointers are kept.
        let shim = unsafe {
            let library = Library::new(entry.dir.join(compile::LIBRARY))?;
            Shim {
                new: *library.get(b"shim_new")?,
                power_up: *library.get(b"shim_power_up")?,
                eval: *library.get(b"shim_eval")?,
                tick: *library.get(b"shim_tick")?,
                trace: *library.get(b"shim_trace")?,
                delete: *library.get(b"shim_delete")?,
                top: top.to_owned(),
                ports,
                can_trace: options.trace.is_some(),
                _library: library,
            }
        };
        Ok(Model(Arc::new(shim)))
    }

    /// The top module's ports, in Verilator's order.
    pub fn ports(&self) -> &[Port] {
        &self.0.ports
    }

    /// Finds a port by its name in Verilog.
    pub fn port(&self, name: &str) -> Result<PortId> {
        let found = self.ports().iter().position(|port| port.name == name);
        found.map(PortId).ok_or_else(|| self.port_error(format!("has no port `{name}`")))
    }

    /// Finds a port, and checks that it is what the caller expects.
    pub fn expect_port(&self, name: &str, direction: Direction, width: usize) -> Result<PortId> {
        let id = self.port(name)?;
        let port = &self.ports()[id.0];
        if (port.direction, port.width) == (direction, width) {
            return Ok(id);
        }
        let describe = |direction, width| format!("{direction:?} of {width} bits").to_lowercase();
        let (found, wanted) = (describe(port.direction, port.width), describe(direction, width));
        Err(self.port_error(format!("has `{name}` as an {found}, but an {wanted} is expected")))
    }

    fn port_error(&self, problem: String) -> Error {
        Error::Port { top: self.0.top.clone(), problem }
    }

    /// A new copy of the design that powers up with zeros.
    pub fn instance(&self) -> Result<Instance> {
        self.instance_with(PowerUp::Zeros)
    }

    /// A new copy of the design. Its inputs are 0 and its outputs have settled.
    pub fn instance_with(&self, power_up: PowerUp) -> Result<Instance> {
        let seed = match power_up {
            PowerUp::Zeros => 0,
            // Verilator takes a positive `int`.
            PowerUp::Random(seed) => (seed % c_int::MAX as u64) as c_int + 1,
        };
        // SAFETY: the function has no preconditions.
        let handle = unsafe { (self.0.new)() };
        let addresses = vec![ptr::null_mut(); self.ports().len()];
        let mut instance = Instance { model: self.clone(), handle, addresses };
        // SAFETY: the handle is live, and the shim writes one address for each port of the header
        // that `ports` was read from.
        unsafe { check((self.0.power_up)(handle, seed, instance.addresses.as_mut_ptr()))? };
        Ok(instance)
    }
}

/// One running copy of a design, with a Verilator context of its own.
///
/// Once the design has [stopped](Error::Stopped), every further step gives the same error.
pub struct Instance {
    model: Model,
    handle: Handle,
    addresses: Vec<*mut u8>,
}

// SAFETY: an instance owns all that its pointers reach, and each call into the shim first makes
// its context the calling thread's.
unsafe impl Send for Instance {}

impl Instance {
    /// The model it is a copy of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// See [`Model::port`].
    pub fn port(&self, name: &str) -> Result<PortId> {
        self.model.port(name)
    }

    /// A port's lowest 64 bits.
    #[inline]
    pub fn get(&self, port: PortId) -> u64 {
        load(self.bytes(port))
    }

    /// A port's bits, least significant word first. Words past its width become 0.
    pub fn get_words(&self, port: PortId, words: &mut [u64]) {
        let mut chunks = self.bytes(port).chunks(8);
        words.fill_with(|| chunks.next().map_or(0, load));
    }

    /// Sets an input, dropping the bits past its width. Outputs follow at the next step.
    #[inline]
    pub fn set(&mut self, port: PortId, value: u64) {
        self.set_words(port, &[value]);
    }

    /// Like [`Instance::set`], least significant word first. Missing words are 0.
    #[inline]
    pub fn set_words(&mut self, port: PortId, words: &[u64]) {
        let info = &self.model.ports()[port.0];
        assert!(info.direction != Direction::Output, "`{}` is an output", info.name);
        // SAFETY: as in `bytes`, and `self` is borrowed exclusively.
        let bytes = unsafe { slice::from_raw_parts_mut(self.addresses[port.0], info.bytes()) };
        for (number, chunk) in bytes.chunks_mut(8).enumerate() {
            // Verilated code relies on the bits past a port's width being 0.
            let spare = (64 * (number + 1)).saturating_sub(info.width);
            store(chunk, words.get(number).map_or(0, |word| word & (u64::MAX >> spare)));
        }
    }

    #[inline]
    fn bytes(&self, port: PortId) -> &[u8] {
        // SAFETY: the shim asserts at compile time that the port's variable has this size. It
        // lives as long as the handle, and changes only in calls that take `&mut self`.
        unsafe { slice::from_raw_parts(self.addresses[port.0], self.model.ports()[port.0].bytes()) }
    }

    /// Lets the outputs settle.
    #[inline]
    pub fn eval(&mut self) -> Result<()> {
        // SAFETY: the handle is live and powered up.
        unsafe { check((self.model.0.eval)(self.handle)) }
    }

    /// One cycle: `clock` falls, the inputs settle, `clock` rises, and the outputs settle.
    #[inline]
    pub fn tick(&mut self, clock: PortId) -> Result<()> {
        // SAFETY: the handle is live and powered up, and every port has the one byte written.
        unsafe { check((self.model.0.tick)(self.handle, self.addresses[clock.0])) }
    }

    /// Records every later [tick](Instance::tick) in a file, which is whole once `self` is dropped.
    pub fn trace_to(&mut self, path: &Path) -> Result<()> {
        if !self.model.0.can_trace {
            return Err(Error::Unsupported("this model was built without tracing".to_owned()));
        }
        // Verilator ignores a file that it cannot open.
        File::create(path).at(path)?;
        let absolute = std::path::absolute(path).at(path)?.into_os_string();
        let name = CString::new(absolute.into_encoded_bytes()).map_err(io::Error::from).at(path)?;
        // SAFETY: the handle is live and powered up, and `name` outlives the call.
        unsafe { check((self.model.0.trace)(self.handle, name.as_ptr())) }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.model.0.delete)(self.handle) }
    }
}

/// # Safety
/// `outcome` was just returned by the shim.
#[inline]
unsafe fn check(outcome: Outcome) -> Result<()> {
    if outcome.is_null() {
        return Ok(());
    }
    // SAFETY: it points to a C string that the instance keeps.
    Err(Error::Stopped(unsafe { CStr::from_ptr(outcome) }.to_string_lossy().into_owned()))
}

/// The first word of a port's variable, or of what is left of it: 1, 2, 4 or at least 8 bytes.
#[inline]
fn load(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.first_chunk().map_or(0, |word| u64::from_le_bytes(*word)),
    }
}

/// Fixed lengths make each copy a single move.
#[inline]
fn store(bytes: &mut [u8], word: u64) {
    let word = word.to_le_bytes();
    match bytes.len() {
        1 => bytes.copy_from_slice(&word[..1]),
        2 => bytes.copy_from_slice(&word[..2]),
        4 => bytes.copy_from_slice(&word[..4]),
        _ => bytes.copy_from_slice(&word),
    }
}
