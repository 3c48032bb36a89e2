//! Hands modules, declarations, instances and statements to rust_hdl, and takes back its text.

use rust_hdl::core::ast::{BlackBox, Verilog, VerilogExpression, VerilogLiteral, VerilogStatement};
use rust_hdl::core::atom::{Atom, AtomKind};
use rust_hdl::core::block::Block;
use rust_hdl::core::constraint::PinConstraint;
use rust_hdl::core::logic::Logic;
use rust_hdl::core::module_defines::generate_verilog_unchecked;
use rust_hdl::core::probe::Probe;
use rust_hdl::core::synth::VCDValue;
use rust_hdl::core::type_descriptor::{TypeDescriptor, TypeKind};
use rust_hdl::core::verilog_gen::verilog_combinatorial;

/// rust_hdl evaluates whatever follows a `[` in a signal's name, so text hides it as this.
const HIDDEN_BRACKET: &str = "\u{1}";

/// How rust_hdl is asked for a `wire`.
pub(crate) const WIRE: AtomKind = AtomKind::StubOutputSignal;
/// How rust_hdl is asked for a `reg`.
pub(crate) const REG: AtomKind = AtomKind::LocalSignal;
/// How rust_hdl is asked for an `input wire`.
pub(crate) const INPUT: AtomKind = AtomKind::InputParameter;
/// How rust_hdl is asked for an `output wire`.
pub(crate) const OUTPUT: AtomKind = AtomKind::OutputPassthrough;

/// A port, wire or register whose width is a run-time value.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub name: String,
    pub kind: AtomKind,
    pub width: usize,
    pub signed: bool,
}

impl Atom for Declaration {
    fn bits(&self) -> usize {
        self.width
    }

    fn kind(&self) -> AtomKind {
        self.kind
    }

    fn descriptor(&self) -> TypeDescriptor {
        let kind = if self.signed { TypeKind::Signed } else { TypeKind::Bits };
        TypeDescriptor { name: String::new(), kind: kind(self.width) }
    }

    // The rest serves rust_hdl's simulator and pin files, which are not used.
    fn connected(&self) -> bool {
        true
    }

    fn changed(&self) -> bool {
        false
    }

    fn vcd(&self) -> VCDValue {
        false.into()
    }

    fn id(&self) -> usize {
        0
    }

    fn verilog(&self) -> VerilogLiteral {
        false.into()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}

/// A module as rust_hdl sees it.
#[derive(Default)]
struct View {
    name: String,
    declarations: Vec<Declaration>,
    children: Vec<View>,
    code: Verilog,
}

impl Logic for View {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        self.code.clone()
    }
}

impl Block for View {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, _name: &str, probe: &mut dyn Probe) {
        probe.visit_start_scope(&self.name, self);
        for declaration in &self.declarations {
            probe.visit_atom(&declaration.name, declaration);
        }
        for child in &self.children {
            child.accept(&child.name, probe);
        }
        probe.visit_end_scope(&self.name, self);
    }
}

impl View {
    /// rust_hdl's lines, without its indentation, blank lines and comments.
    fn lines(&self) -> Vec<String> {
        let text = generate_verilog_unchecked(self);
        let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
        let words = code.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        words.filter(|line| !line.is_empty()).collect()
    }
}

/// A module's text in pieces, for the layout to arrange.
pub(crate) struct Frame {
    /// Up to the port list's opening parenthesis.
    pub opening: String,
    /// One for each declaration, in the order given.
    pub declarations: Vec<String>,
    pub closing: String,
}

/// `declarations` must be sorted as rust_hdl writes them: ports, wires, registers.
pub(crate) fn frame(name: &str, declarations: Vec<Declaration>) -> Frame {
    let mut lines = View { name: name.to_owned(), declarations, ..View::default() }.lines();
    let closing = lines.pop().unwrap_or_default();
    let opening = format!("{} (", lines.remove(0).split('(').next().unwrap_or_default());
    Frame { opening, declarations: lines, closing }
}

/// A declaration for the inside of a generate loop.
pub(crate) fn declaration(declaration: Declaration) -> String {
    frame("scope", vec![declaration]).declarations.remove(0)
}

/// An instance of `module`, with the expression on each of its ports.
pub(crate) fn instance(module: &str, name: &str, pins: &[(String, VerilogExpression)]) -> String {
    let port = |(name, _): &(String, _)| Declaration {
        name: name.clone(),
        kind: INPUT,
        width: 1,
        signed: false,
    };
    // As a black box the child keeps its own name, and is not defined again.
    let child = View {
        name: name.to_owned(),
        declarations: pins.iter().map(port).collect(),
        children: Vec::new(),
        code: Verilog::Blackbox(BlackBox { code: String::new(), name: module.to_owned() }),
    };
    let lines =
        View { name: "parent".to_owned(), children: vec![child], ..View::default() }.lines();
    // rust_hdl declares a stub for each port and connects that. The expressions take their place.
    let mut lines = lines[1 + pins.len()..lines.len() - 1].to_vec();
    lines[0] = lines[0].replace('(', " (");
    let longest = pins.iter().map(|(port, _)| port.len()).max().unwrap_or(0);
    for (line, (port, value)) in lines[1..].iter_mut().zip(pins) {
        let gap = " ".repeat(1 + longest - port.len());
        *line =
            line.replace(&format!("({name}${port})"), &format!("{gap}({})", text(value.clone())));
    }
    lines.join("\n")
}

/// Lets raw text stand in an expression.
pub(crate) fn verbatim(text: &str) -> VerilogExpression {
    VerilogExpression::Signal(text.replace('[', HIDDEN_BRACKET))
}

/// An `always @(*)` block, a line for each statement and not indented.
pub(crate) fn combinational(statements: Vec<VerilogStatement>) -> String {
    let always = verilog_combinatorial(&statements).replace(HIDDEN_BRACKET, "[");
    always.trim_end().lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// The same from `begin` to `end`.
pub(crate) fn block(statements: Vec<VerilogStatement>) -> String {
    combinational(statements).trim_start_matches("always @(*) ").to_owned()
}

/// `target = value;`
pub(crate) fn assignment(target: VerilogExpression, value: VerilogExpression) -> String {
    let block = block(vec![VerilogStatement::Assignment(target, value)]);
    block.lines().nth(1).unwrap_or_default().to_owned()
}

/// rust_hdl prints an expression only as part of a statement.
pub(crate) fn text(value: VerilogExpression) -> String {
    let assignment = assignment(verbatim("_"), value);
    assignment["_ = ".len()..assignment.len() - 1].to_owned()
}
