//! Legal and unique identifiers.

use std::collections::HashSet;

use anyhow::{Result, ensure};

/// IEEE 1800-2017 table B.1, which includes Verilog's, and the words that Icarus and Verilator
/// add to it.
const KEYWORDS: &str = "\
    accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
    before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell \
    chandle checker class clocking cmos config const constraint context continue cover covergroup \
    coverpoint cross deassign default defparam design disable dist do edge else end endcase \
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface \
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable \
    endtask enum event eventually expect export extends extern final first_match for force \
    foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone \
    ignore_bins illegal_bins implements implies import incdir include initial inout input inside \
    instance int integer interconnect interface intersect join join_any join_none large let \
    liblist library local localparam logic longint macromodule mailbox matches medium modport \
    module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or \
    output package packed parameter pmos posedge primitive priority process program property \
    protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc \
    randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return \
    rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with \
    scalared semaphore sequence shortint shortreal showcancelled signed small soft solve specify \
    specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on \
    sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 \
    tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until \
    until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 \
    while wildcard wire with within wone wor wreal xnor xor";

fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// Refuses what Verilog would not read as one plain identifier.
pub(crate) fn check(name: &str) -> Result<()> {
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "{name:?} is not a Verilog name: use letters, digits and `_`, and no digit first"
    );
    ensure!(!is_keyword(name), "`{name}` is a Verilog or SystemVerilog keyword: rename it");
    Ok(())
}

/// A signal's name without the suffix that shows its role.
pub(crate) fn stem(name: &str) -> &str {
    ["_q", "_d", "_o", "_i"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

/// The names taken in one module.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// Takes a name that the designer chose.
    pub fn reserve(&mut self, name: &str) -> Result<()> {
        check(name)?;
        ensure!(self.0.insert(name.to_owned()), "two signals are named `{name}`");
        Ok(())
    }

    /// `stem`, with a number after it if it is taken.
    pub fn fresh(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let mut attempt = 1;
        while is_keyword(&name) || !self.0.insert(name.clone()) {
            attempt += 1;
            name = format!("{stem}_{attempt}");
        }
        name
    }
}
