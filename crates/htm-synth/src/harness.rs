//! A top module of three pins around a design whose ports outnumber a package's pins.

use netlist::{CLOCK, Design, Direction, RESET};

/// The name of the harness's module, and its text.
///
/// Every input comes from a shift register and every output goes into a register, as they would
/// in a system on the same chip. So no logic is lost, and paths through the ports are timed.
pub(crate) fn harness(design: &Design) -> (String, String) {
    let (top, core) = (design.top(), design.full_name(design.top()));
    let name = format!("{core}_harness");
    let mut pins = Vec::new();
    if top.needs_clock() {
        pins.push(format!(".{CLOCK}({CLOCK})"));
    }
    if top.needs_reset() {
        pins.push(format!(".{RESET}(inputs_q[0])"));
    }
    let (mut inputs, mut outputs) = (1, 0);
    for port in &top.ports {
        let (vector, used) = match port.direction {
            Direction::Input => ("inputs_q", &mut inputs),
            Direction::Output => ("outputs", &mut outputs),
        };
        let bits = top[port.signal].ty.bits();
        pins.push(format!(".{}({vector}[{used} +: {bits}])", port.name));
        *used += bits;
    }
    let (last_input, last_output) = (inputs - 1, outputs.max(1) - 1);
    let text = format!(
        "// Holds {core} between registers, for placing and routing it. It does nothing useful.\n\
         module {name} (input wire {CLOCK}, input wire serial_i, output wire serial_o);\n  \
           reg  [{last_input}:0] inputs_q;\n  \
           wire [{last_output}:0] outputs;\n  \
           reg  [{last_output}:0] outputs_q, signature_q;\n\n  \
           always @(posedge {CLOCK}) begin\n    \
             inputs_q <= (inputs_q << 1) | serial_i;\n    \
             outputs_q <= outputs;\n    \
             signature_q <= (signature_q << 1) ^ outputs_q;\n  \
           end\n  \
           assign serial_o = signature_q[{last_output}];\n\n  \
           (* keep_hierarchy *)\n  \
           {core} core (\n    {}\n  );\n\
         endmodule\n",
        pins.join(",\n    ")
    );
    (name, text)
}
