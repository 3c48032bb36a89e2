//! An estimate as tables and lines.

use htm_budget::{Budget, Cycles, Estimate, Steps};

use crate::output::{Outcome, table};

pub fn report(Estimate { budget, cycles }: &Estimate, outcome: &mut Outcome) {
    outcome.line(memories(budget) + "\n");
    outcome.line(blocks(budget) + "\n");
    outcome.row("tech", &budget.tech);
    let bits = budget.memory_bits;
    outcome.row("memory", format_args!("{bits} bits, {:.1} KB (calculated)", bits as f64 / 8192.0));
    if let Some((area, logic)) = budget.area_um2.zip(budget.logic_area_um2) {
        let [area, logic, memory] = [area, logic, area - logic].map(|um2| um2 / 1e6);
        let split = format!("logic {logic:.3} and memory {memory:.3}");
        outcome.row("area", format_args!("{area:.3} mm2 of cells: {split} (calculated)"));
    }
    if let [Some(luts), Some(rams), Some(multipliers)] =
        [budget.luts, budget.block_rams, budget.multipliers]
    {
        let soft = format!("{luts} LUTs, {} flip-flops", budget.flip_flops);
        let hard = format!("{rams} block RAMs, {multipliers} multipliers");
        outcome.row("resources", format_args!("{soft}, {hard} (calculated)"));
    }
    match &cycles.steps {
        Some(steps) => report_steps(cycles, steps, outcome),
        None => report_cycles(cycles, outcome),
    }
}

fn report_steps(cycles: &Cycles, steps: &Steps, outcome: &mut Outcome) {
    let Steps {
        cycles_per_step: each,
        least_cycles_per_step: least,
        most_cycles_per_step: most,
        clear_cycles,
    } = steps;
    let bounds = format!("never under {least} or over {most} (calculated)");
    outcome.row("step", format_args!("typically {each} cycles with a full pool; {bounds}"));
    let (rate, clock_mhz) = (cycles.inferences_per_second, cycles.clock_mhz);
    outcome
        .row("throughput", format_args!("{rate:.0} steps a second, if it meets {clock_mhz} MHz"));
    outcome.row("power-up", format_args!("at most {clear_cycles} cycles (calculated)"));
}

fn memories(budget: &Budget) -> String {
    let is_fpga = budget.luts.is_some();
    let unit = if is_fpga { "LUTs" } else { "um2" };
    let heading = ["memory", "words", "width", "banks", "ports", "bits", unit, "packs into"];
    let rows = budget.memories.iter().map(|memory| {
        let used = memory.resources;
        [
            memory.name.clone(),
            memory.words.to_string(),
            memory.width.to_string(),
            memory.banks.to_string(),
            memory.ports.clone(),
            memory.bits.to_string(),
            if is_fpga { used.luts.to_string() } else { format!("{:.0}", used.memory_um2) },
            memory.packing(),
        ]
    });
    table(&[heading.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>())
}

fn blocks(budget: &Budget) -> String {
    let is_fpga = budget.luts.is_some();
    let heading = match is_fpga {
        true => ["block", "LUTs", "flip-flops", "block RAMs", "multipliers"],
        false => ["block", "gates um2", "flip-flops um2", "memory um2", "total um2"],
    };
    let rows = budget.blocks.iter().map(|block| {
        let used = block.resources;
        let [a, b, c, d] = match is_fpga {
            true => {
                [used.luts, used.flip_flops, used.block_rams, used.multipliers].map(|n| n as f64)
            }
            false => [used.gates_um2, used.flip_flops_um2, used.memory_um2, used.area_um2()],
        }
        .map(|figure| format!("{figure:.0}"));
        [block.name.clone(), a, b, c, d]
    });
    table(&[heading.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>())
}

fn report_cycles(cycles: &Cycles, outcome: &mut Outcome) {
    let Cycles { cycles_per_inference: each, latency_cycles: latency, clock_mhz, .. } = cycles;
    outcome.row(
        "inference",
        format_args!("{each:.1} cycles an image, latency {latency} (calculated)"),
    );
    let rate = cycles.inferences_per_second;
    outcome
        .row("throughput", format_args!("{rate:.0} images a second, if it meets {clock_mhz} MHz"));
    let Some(each) = cycles.cycles_per_training_pattern else { return };
    let patterns = cycles.training_patterns;
    outcome.row(
        "training",
        format_args!("at most {each:.1} cycles a pattern, on {patterns} (calculated)"),
    );
    let phases = cycles.training_phases.iter().map(|p| format!("{} {}", p.name, p.most_cycles));
    outcome.row("phases", format_args!("at most: {}", phases.collect::<Vec<_>>().join(", ")));
}
