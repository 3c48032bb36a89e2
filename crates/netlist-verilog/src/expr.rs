//! Expressions that know how Verilog will read them.
//!
//! Each is exactly as wide as its value, and stands only where that width is wanted, so Verilog
//! never widens it. Signedness is tracked, and converted where it would change a result.

use netlist::Ty;
use rust_hdl::core::ast::{VerilogExpression as Ast, VerilogOp, VerilogOpUnary};

use crate::backend::{text, verbatim};
use crate::index::Index;
use crate::raw;

/// An expression's outermost operator, as far as parentheses depend on it.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Primary,
    Unary,
    Reduction,
    Product,
    Sum,
    Shift,
    Comparison,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    Conditional,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub ast: Ast,
    /// As Verilog sees it, which need not be as the netlist does.
    signed: bool,
    binding: Binding,
    /// The parts of a concatenation, so that another can take them in.
    parts: Vec<String>,
}

impl Expr {
    fn new(ast: Ast, signed: bool, binding: Binding) -> Expr {
        Expr { ast, signed, binding, parts: Vec::new() }
    }

    fn raw(text: &str, signed: bool, binding: Binding) -> Expr {
        Expr::new(verbatim(text), signed, binding)
    }

    pub fn name(name: &str, signed: bool) -> Expr {
        Expr::raw(name, signed, Binding::Primary)
    }

    pub fn literal(ty: Ty, bits: u64) -> Expr {
        let text = raw::literal(ty, bits);
        let binding = if text.starts_with('-') { Binding::Unary } else { Binding::Primary };
        Expr::raw(&text, ty.signed, binding)
    }

    pub fn zeros(width: usize) -> Expr {
        Expr::name(&raw::zeros(width), false)
    }

    /// `width` bits of a vector from bit `low` up, or with a width of 1 an array's element.
    pub fn part(self, low: &Index, width: usize) -> Expr {
        self.element(Expr::name(&raw::range(low, width), false))
    }

    /// An array's element.
    pub fn element(self, index: Expr) -> Expr {
        let ast = Ast::Index(Box::new(self.ast), Box::new(index.ast));
        Expr::new(ast, false, Binding::Primary)
    }

    /// The first part is the most significant.
    pub fn concat(parts: impl IntoIterator<Item = Expr>) -> Expr {
        let flat = |part: Expr| if part.parts.is_empty() { vec![part.text()] } else { part.parts };
        let parts: Vec<String> = parts.into_iter().flat_map(flat).collect();
        let whole = Expr::name(&raw::concatenation(&parts), false);
        Expr { parts, ..whole }
    }

    pub fn repeat(self, count: usize) -> Expr {
        if count == 1 { self } else { Expr::name(&raw::replication(count, &self.text()), false) }
    }

    /// With `count` more zeros at the top.
    pub fn zero_extend(self, count: usize) -> Expr {
        if count == 0 { self } else { Expr::concat([Expr::zeros(count), self]) }
    }

    pub fn with_sign(self, signed: bool) -> Expr {
        if self.signed == signed {
            return self;
        }
        let convert = if signed { Ast::Signed } else { Ast::Unsigned };
        Expr::new(convert(Box::new(self.ast)), signed, Binding::Primary)
    }

    pub fn unary(self, op: VerilogOpUnary) -> Expr {
        let (signed, binding) = match op {
            VerilogOpUnary::Not => (self.signed, Binding::Unary),
            _ => (false, Binding::Reduction),
        };
        let ast = Ast::Unary(op, Box::new(self.bare_if(|inner| inner == Binding::Primary)));
        Expr::new(ast, signed, binding)
    }

    /// The inverse of one bit.
    pub fn logical_not(self) -> Expr {
        let operand = text(self.bare_if(|inner| inner == Binding::Primary));
        Expr::raw(&raw::logical_not(&operand), false, Binding::Unary)
    }

    pub fn binary(self, op: VerilogOp, right: Expr) -> Expr {
        use Binding::*;
        let both = self.signed && right.signed;
        let (binding, signed) = match op {
            VerilogOp::Mul => (Product, both),
            VerilogOp::Add | VerilogOp::Sub => (Sum, both),
            VerilogOp::Shl | VerilogOp::Shr => (Shift, self.signed),
            VerilogOp::BitAnd => (And, both),
            VerilogOp::BitOr => (Or, both),
            VerilogOp::BitXor => (Xor, both),
            VerilogOp::LogicalAnd => (LogicalAnd, false),
            VerilogOp::LogicalOr => (LogicalOr, false),
            _ => (Comparison, false),
        };
        // Only the precedences that every reader knows go without parentheses.
        let is_tighter = |inner| {
            matches!(
                (inner, binding),
                (Primary | Unary, _) | (Sum, Comparison) | (Comparison, LogicalAnd | LogicalOr)
            )
        };
        let chains = !matches!(binding, Shift | Comparison);
        let left = self.bare_if(|inner| is_tighter(inner) || (chains && inner == binding));
        let is_logical = matches!(binding, LogicalAnd | LogicalOr);
        let right = right.bare_if(|inner| is_tighter(inner) || (is_logical && inner == binding));
        Expr::new(Ast::Binary(Box::new(left), op, Box::new(right)), signed, binding)
    }

    /// Right only as the whole value of an assignment: an unsigned neighbour would make it logical.
    pub fn arithmetic_shift(self, amount: Expr) -> Expr {
        let [value, amount] = [self.with_sign(true), amount]
            .map(|operand| text(operand.bare_if(|inner| inner == Binding::Primary)));
        Expr::raw(&raw::arithmetic_shift(&value, &amount), true, Binding::Shift)
    }

    /// `self ? on_true : on_false`.
    pub fn choose(self, on_true: Expr, on_false: Expr) -> Expr {
        let signed = on_true.signed && on_false.signed;
        let select = text(self.bare_if(|inner| matches!(inner, Binding::Primary | Binding::Unary)));
        let on_true = text(on_true.bare_if(|inner| inner != Binding::Conditional));
        let whole = raw::conditional(&select, &on_true, &on_false.text());
        Expr::raw(&whole, signed, Binding::Conditional)
    }

    fn bare_if(self, is_clear: impl Fn(Binding) -> bool) -> Ast {
        if is_clear(self.binding) { self.ast } else { Ast::Paren(Box::new(self.ast)) }
    }

    pub fn text(self) -> String {
        text(self.ast)
    }
}
