//! `htmgen doctor`.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use verilator_sys::{Model, Options, Source};

use crate::output::{Meter, Outcome};

const CO_SIMULATION: &str = "cosim, regress, --engine verilator";

struct Finding {
    name: &'static str,
    needed_by: &'static str,
    /// A version, or what is wrong and how to mend it.
    state: Result<String>,
}

/// Fails only if co-simulation cannot work, since few users need every synthesis tool.
pub fn run() -> Outcome {
    let meter = Meter::waiting("Trying the tools");
    let mut findings = co_simulation_tools(&Options::default());
    let mut outcome = Outcome::default();
    outcome.failed = findings.iter().any(|finding| finding.state.is_err());
    let synthesis = htm_synth::tool_versions();
    findings.extend(synthesis.map(|(name, needed_by, state)| Finding { name, needed_by, state }));
    drop(meter);

    for Finding { name, needed_by, state } in &findings {
        outcome.line(match state {
            Ok(version) => format!("ok       {name:<14} {version}"),
            Err(error) => format!("missing  {name:<14} for {needed_by}: {error:#}"),
        });
    }
    outcome.line("Every other command needs no external tool.");
    let describe = |Finding { name, needed_by, state }: &Finding| {
        let problem = state.as_ref().err().map(|error| format!("{error:#}"));
        json!({ "name": name, "needed_by": needed_by, "version": state.as_ref().ok(), "problem": problem })
    };
    outcome.set("tools", findings.iter().map(describe).collect::<Value>());
    outcome
}

fn co_simulation_tools(options: &Options) -> Vec<Finding> {
    let finding = |name, state| Finding { name, needed_by: CO_SIMULATION, state };
    let versions =
        ["verilator", "C++ compiler"].into_iter().zip(verilator_sys::tool_versions(options));
    let mut findings: Vec<_> =
        versions.map(|(name, version)| finding(name, version.map_err(Into::into))).collect();
    if findings.iter().all(|finding| finding.state.is_ok()) {
        findings.push(finding("trial build", trial_build(options)));
    }
    findings
}

/// Version numbers cannot show that the two tools, their headers and the cache work together.
fn trial_build(options: &Options) -> Result<String> {
    let text = "module trial(input [7:0] a, output [7:0] b); assign b = ~a; endmodule";
    let model = Model::build(&[Source::new("trial.v", text)], "trial", options)?;
    let mut trial = model.instance()?;
    trial.set(model.port("a")?, 0x0f);
    trial.eval()?;
    ensure!(trial.get(model.port("b")?) == 0xf0, "a Verilated inverter gave a wrong result");
    Ok(format!("cached in {}", options.cache_dir.display()))
}
