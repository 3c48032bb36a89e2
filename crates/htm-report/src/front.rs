//! A search's Pareto front, as charts and as a table.

use std::collections::BTreeMap;

use htm_config::Config;
use htm_eval::{Capacity, Figure, Parallelism, Point, Search, Unit};
use htm_stream::brief;
use maud::{Markup, html};

use crate::page::{COLOURS, bar, count, legend, tile};
use crate::scatter::{Axis, scatter};

pub fn sections(search: &Search) -> Markup {
    let limits: Vec<_> = search.limits.iter().map(ToString::to_string).collect();
    let unit = Unit::of(&search.base);
    let summary = html! {
        p {
            (search.designs) @if search.inference_only { " inference-only" } " designs were priced in "
            (search.tech) ", and " (search.trained) @if unit == Unit::STEP { " configs" } @else { " capacities" } " trained on "
            (count(search.training_images as f64)) " " (unit.plural) ". "
            @if limits.is_empty() { "No limit was set." }
            @else { (search.within_limits) " keep the limits: " (limits.join("; ")) "." }
        }
    };
    html! {
        @if search.front.is_empty() {
            section {
                h2 { "No design meets the limits" }
                (summary)
                ul.misses { @for miss in &search.misses { li { (miss.to_string()) } } }
            }
        } @else {
            .tiles { (tiles(search)) }
            section { h2 { "Pareto front" } (summary) (charts(search)) }
            (table(search))
        }
    }
}

fn tiles(search: &Search) -> Markup {
    let (unit, score) = (Unit::of(&search.base), search.front[0].score_figure());
    let best = |label, figure: Figure, sign: f64, method| {
        let cost = |point: &Point| sign * figure.of(point).unwrap_or(0.0);
        let point = search.front.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
        html! {
            @if let Some(point) = point {
                a href={ "#" (point.name) } {
                    @let value = figure.show(sign * cost(point));
                    (tile(label, value.trim_end_matches(unit.each).trim_end(), &format!("{}, {method}", point.name)))
                }
            }
        }
    };
    html! {
        (tile("On the front", &search.front.len().to_string(), &format!("of {} designs", search.designs)))
        (best("Smallest", search.front[0].size_figure(), 1.0, "calculated"))
        (best("Fastest", unit.cycles(), 1.0, "calculated"))
        @if score == Figure::Error { (best("Least error", score, 1.0, "simulated")) }
        @else { (best("Most accurate", score, -1.0, "simulated")) }
    }
}

fn charts(search: &Search) -> Markup {
    let points = || search.front.iter();
    let size = match search.front[0].size_figure() {
        Figure::Luts => Axis::new("LUTs", points().map(Point::size), true),
        _ => Axis::new("Area, mm²", points().map(|point| point.size() / 1e6), true),
    };
    let (unit, score) = (Unit::of(&search.base), search.front[0].score_figure());
    let accuracy = match score {
        Figure::Error => {
            Axis::new("Mean absolute error", points().map(|p| p.error.unwrap_or(0.0)), true)
        }
        _ => Axis::new("Accuracy, %", points().map(|point| 100.0 * point.accuracy), false),
    };
    let cycles =
        Axis::new(&format!("Cycles {}", unit.each), points().map(|p| p.cycles_per_inference), true);
    let tip = |point: &Point| {
        let figures = [point.size_figure(), unit.cycles(), score];
        let shown = figures.into_iter().filter_map(|figure| Some(figure.show(figure.of(point)?)));
        format!("{}\n{}", point.name, shown.collect::<Vec<_>>().join(", "))
    };
    let dots: Vec<_> = points().map(|point| (&point.name[..], tip(point))).collect();
    html! {
        .pair { (scatter(&size, &accuracy, &cycles, &dots)) (scatter(&size, &cycles, &accuracy, &dots)) }
        p {
            "A dot links to its row. Each design is simulated on " (count(search.validation_images as f64))
            " validation " (unit.plural)
            @if let Some(error) = search.persistence_error { ", where forecasting no change has the error " (brief(error)) }
            @else { ", with a standard error of about " (format!("{:.1}", 100.0 * search.sampling_error())) " points" }
            ". Those " (unit.plural) " also picked \
            the front, so test the design that you choose on others."
        }
    }
}

/// The blocks that take the most of all designs, one for each colour but the last.
fn largest_blocks(front: &[Point]) -> Vec<&str> {
    let mut shares = BTreeMap::<&str, f64>::new();
    for point in front {
        for (name, &size) in &point.blocks {
            *shares.entry(name).or_default() += size as f64 / point.size();
        }
    }
    let mut names: Vec<_> = shares.keys().copied().collect();
    names.sort_by(|a, b| shares[b].total_cmp(&shares[a]));
    names.truncate(COLOURS.len() - 1);
    names
}

fn table(search: &Search) -> Markup {
    let is_fpga = search.front[0].luts.is_some();
    let (unit, score) = (Unit::of(&search.base), search.front[0].score_figure());
    let named = largest_blocks(&search.front);
    let keys = || COLOURS.into_iter().zip(named.iter().copied().chain(["other blocks"]));
    let shares = |point: &Point| {
        let size = |name: &&str| point.blocks.get(*name).map_or(0.0, |&size| size as f64);
        let rest = point.size() - named.iter().map(size).sum::<f64>();
        let parts = keys().zip(named.iter().map(size).chain([rest]));
        bar(parts.map(|((colour, name), size)| (colour, name, size)), point.size())
    };
    html! {
        section {
            h2 { "The designs" }
            p {
                "Smallest first. The " (score.name()) " is simulated, and the rest calculated; throughput is at "
                (search.clock_mhz) " MHz. Parallelism is "
                @if unit == Unit::STEP { "columns and segments a cycle." }
                @else { "columns, matches and scores a cycle; the bus is bytes in and out a beat." }
            }
            (legend(keys()))
            .scroll { table.front {
                thead { tr {
                    @if unit == Unit::STEP { th { "Design" } th { "Input bits" } th { "Parallelism" } }
                    @else { th { "Columns" } th { "Groups" } th { "Top columns" } th { "Parallelism" } th { "Bus" } }
                    @if is_fpga { th { "LUTs" } th { "Block RAMs" } } @else { th { "mm²" } }
                    th { "KB" } th { "Cycles" } th { (unit.title) "/s" }
                    th { @if score == Figure::Error { "Error" } @else { "Accuracy" } }
                    th.wide.text { "Share by block" }
                } }
                tbody {
                    @for point in &search.front {
                        tr id=(point.name) title=(point.name) { (keys_of(point)) (figures(point)) td { (shares(point)) } }
                    }
                }
            } }
        }
    }
}

fn keys_of(point: &Point) -> Markup {
    let config = match &point.config {
        Config::Zeta(config) => config,
        Config::Cla(config) => {
            let layer = &config.layers[0];
            return html! {
                td { (point.name) } td { (config.input_bits()) }
                td { (layer.pooler.parallel_columns) " / " (layer.memory.parallel_segments) }
            };
        }
    };
    let (capacity, width) = (Capacity::of(config), Parallelism::of(config));
    html! {
        td { (capacity.columns) } td { (capacity.groups) } td { (config.top_capacity()) }
        td { (width.columns) " / " (width.matches) " / " (width.scores) }
        td { (width.pixels) " / " (width.result_bytes) }
    }
}

fn figures(point: &Point) -> Markup {
    html! {
        @if let Some(luts) = point.luts {
            td { (count(luts as f64)) } td { (point.block_rams.unwrap_or(0)) }
        } @else {
            td { (format!("{:.3}", point.size() / 1e6)) }
        }
        td { (format!("{:.1}", point.memory_bits as f64 / 8192.0)) }
        td { (format!("{:.1}", point.cycles_per_inference)) }
        td { (count(point.inferences_per_second)) }
        td { (point.score_figure().show(point.error.unwrap_or(point.accuracy))) }
    }
}
