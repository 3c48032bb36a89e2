//! A core's headline figures, its blocks and its memories.

use htm_budget::{Budget, Estimate, Resources};
use htm_eval::{Figure, Unit};
use maud::{Markup, html};

use crate::page::{COLOURS, bar, count, legend, tile};

pub fn tiles(Estimate { budget, cycles }: &Estimate, unit: Unit) -> Markup {
    let bits = budget.memory_bits as f64;
    html! {
        @if let Some(area) = budget.area_um2 {
            (tile("Area", &Figure::AreaUm2.show(area), "calculated"))
        }
        @for (label, used) in [("LUTs", budget.luts), ("Block RAMs", budget.block_rams)] {
            @if let Some(used) = used { (tile(label, &count(used as f64), "calculated")) }
        }
        (tile("Memory", &Figure::MemoryBits.show(bits), &format!("{} bits, calculated", count(bits))))
        (tile(
            &format!("Cycles {}", unit.each),
            &format!("{:.1}", cycles.cycles_per_inference),
            &format!("latency {}, calculated", count(cycles.latency_cycles as f64)),
        ))
        (tile(
            &format!("{} a second", unit.title),
            &count(cycles.inferences_per_second),
            &format!("at {} MHz, calculated", cycles.clock_mhz),
        ))
    }
}

pub fn sections(estimate: &Estimate) -> Markup {
    html! { (blocks(&estimate.budget)) (memories(&estimate.budget)) }
}

/// A figure of each block, under its heading.
type Column = (&'static str, fn(&Resources) -> f64);

const CELL_COLUMNS: [Column; 3] = [
    ("Gates", |used| used.gates_um2),
    ("Flip-flops", |used| used.flip_flops_um2),
    ("Memory", |used| used.memory_um2),
];
const FPGA_COLUMNS: [Column; 4] = [
    ("LUTs", |used| used.luts as f64),
    ("Flip-flops", |used| used.flip_flops as f64),
    ("Block RAMs", |used| used.block_rams as f64),
    ("Multipliers", |used| used.multipliers as f64),
];

fn blocks(budget: &Budget) -> Markup {
    let (title, unit, columns, drawn) = match budget.luts {
        Some(_) => ("LUTs by block", "Cells", &FPGA_COLUMNS[..], &FPGA_COLUMNS[..1]),
        None => ("Area by block", "Square micrometres", &CELL_COLUMNS[..], &CELL_COLUMNS[..]),
    };
    let size = |used: &Resources| drawn.iter().map(|(_, figure)| figure(used)).sum::<f64>();
    let mut blocks: Vec<_> = budget.blocks.iter().map(|b| (&b.name, &b.resources)).collect();
    blocks.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
    let total =
        |figure: &dyn Fn(&Resources) -> f64| blocks.iter().map(|b| figure(b.1)).sum::<f64>();
    let (largest, all) = (blocks.first().map_or(0.0, |block| size(block.1)), total(&size));
    let coloured = || COLOURS.into_iter().zip(drawn);
    html! {
        section {
            h2 { (title) }
            p { (unit) " in " (budget.tech) ", calculated." }
            (legend(coloured().map(|(colour, column)| (colour, column.0))))
            .scroll { table {
                thead { tr {
                    th { "Block" } th.wide {} th { "Share" }
                    @for (heading, _) in columns { th { (heading) } }
                } }
                tbody {
                    @for &(name, used) in &blocks { tr {
                        th { (name) }
                        td { (bar(coloured().map(|(colour, (part, of))| (colour, *part, of(used))), largest)) }
                        td { (format!("{:.1}%", 100.0 * size(used) / all.max(1.0))) }
                        @for (_, figure) in columns { td { (count(figure(used))) } }
                    } }
                }
                tfoot { tr {
                    th { "Total" } td {} td {}
                    @for (_, figure) in columns { td { (count(total(figure))) } }
                } }
            } }
        }
    }
}

fn memories(budget: &Budget) -> Markup {
    let mut memories: Vec<_> = budget.memories.iter().collect();
    memories.sort_by_key(|memory| std::cmp::Reverse(memory.bits));
    html! {
        section {
            h2 { "Memories" }
            p { "All learned state and buffers, largest first, calculated." }
            .scroll { table {
                thead { tr {
                    th { "Memory" } th { "Holds" } th { "Words × bits" } th { "Ports" } th { "Bits" }
                    @if budget.area_um2.is_some() { th { "µm²" } }
                    th.text { "Built of" }
                } }
                tbody {
                    @for memory in memories { tr {
                        th { (memory.name) }
                        td { @if memory.is_state { "state" } @else { "buffer" } }
                        td { (memory.words) " × " (memory.width) }
                        td { (memory.ports) }
                        td { (count(memory.bits as f64)) }
                        @if budget.area_um2.is_some() { td { (count(memory.resources.memory_um2)) } }
                        td.text { (memory.packing()) }
                    } }
                }
            } }
        }
    }
}
