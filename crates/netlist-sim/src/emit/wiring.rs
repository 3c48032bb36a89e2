//! Shuffles and joins, which cost nothing where lanes stay in order.

use cranelift_codegen::ir::Value;

use super::{Emitter, Key, Span};
use crate::graph::{Id, Op, Position, period_for};

pub(super) fn common_period(a: usize, b: usize) -> usize {
    period_for(a, b).saturating_mul(b)
}

impl Emitter<'_> {
    /// The node and position that a lane really comes from.
    pub(super) fn follow_wiring(&self, id: Id, at: Position) -> (Id, Position) {
        let node = &self.graph[id];
        let at = if self.is_uniform(id) { Position::default() } else { at };
        match node.op {
            _ if self.is_stored(id) => (id, at),
            Op::Shuffle(ref map) => self.follow_wiring(node.args[0], map.source(at)),
            Op::Join { rows } => {
                let row = node.ty.lanes / rows;
                let mut column = at.lane % row;
                for &part in &node.args {
                    let lanes = self.graph[part].ty.lanes / rows;
                    if column < lanes {
                        let first = Position { stride: at.stride / row, lane: at.lane / row };
                        return self.follow_wiring(part, first.times(lanes).plus(column));
                    }
                    column -= lanes;
                }
                unreachable!("the parts fill a row")
            }
            _ => (id, at),
        }
    }

    pub(super) fn wired(&mut self, id: Id, span: Span) -> Value {
        let sources: Vec<_> =
            (0..span.count).map(|lane| self.follow_wiring(id, span.at.plus(lane))).collect();
        let (source, at) = sources[0];
        if sources.iter().all(|&other| other == (source, at)) && !self.is_uniform(source) {
            // No real span is empty, so this key is free to stand for the splat.
            let key = Key::Vector(source, Span { at, count: 0, ..span });
            return self.once(key, at.stride > 0, |this| this.splat(source, at, span.container));
        }
        let mut sorted = sources.clone();
        sorted.sort();
        let mut windows: Vec<(Id, Span)> = Vec::new();
        for (source, at) in sorted {
            match windows.last_mut() {
                Some((last, window))
                    if *last == source
                        && window.at.stride == at.stride
                        && at.lane < window.at.lane + span.capacity() =>
                {
                    window.count = at.lane - window.at.lane + 1;
                }
                _ => windows.push((source, Span { at, count: 1, ..span })),
            }
        }
        if windows.len() > 2 && windows.len() * 2 > span.count {
            return self.lane_by_lane(id, span);
        }
        // Each wanted lane's window, and its place there.
        let place = |&(source, at): &(Id, Position)| {
            let window =
                windows.partition_point(|(other, window)| (*other, window.at) <= (source, at)) - 1;
            (window, at.lane - windows[window].1.at.lane)
        };
        let mut places: Vec<_> = sources.iter().map(place).collect();
        let mut result = self.vector(windows[0].0, windows[0].1);
        let is_in_order = places.iter().enumerate().all(|(lane, place)| place.1 == lane);
        if windows.len() == 1 && (is_in_order || self.is_uniform(source)) {
            return result;
        }
        // A lone window is permuted with itself.
        for (number, &(source, window)) in windows.iter().enumerate().skip(windows.len().min(2) - 1)
        {
            let next = self.vector(source, window);
            result = self.permute(result, next, span.container, |lane| match places.get(lane) {
                Some(&(0, place)) => place,
                Some(&(window, place)) if window == number => span.capacity() + place,
                _ => lane,
            });
            for (lane, place) in
                places.iter_mut().enumerate().filter(|(_, place)| place.0 <= number)
            {
                *place = (0, lane);
            }
        }
        result
    }

    /// The lanes after which the code for a node repeats, apart from its addresses.
    pub(super) fn period(&self, root: Id) -> usize {
        let is_inline = |id| !self.is_stored(id) && !self.is_uniform(id);
        let mut nodes = self.graph.cone([root], is_inline);
        nodes.sort();
        let mut periods = std::collections::HashMap::new();
        for id in nodes {
            let node = &self.graph[id];
            let of = |number: usize| -> usize { periods[&node.args[number]] };
            let period = match node.op {
                _ if !is_inline(id) => 1,
                Op::Shuffle(ref map) => map.period(of(0)),
                Op::Gather { ref map, .. } => common_period(map.period(1), of(1)),
                Op::Reduce { group, .. } => period_for(of(0), group),
                Op::Repack => {
                    let bits = of(0).saturating_mul(self.graph[node.args[0]].ty.width as usize);
                    period_for(bits, node.ty.width as usize)
                }
                Op::Join { rows } => {
                    let parts = node
                        .args
                        .iter()
                        .map(|part| period_for(periods[part], self.graph[*part].ty.lanes / rows));
                    parts.fold(1, common_period).saturating_mul(node.ty.lanes / rows)
                }
                _ => (0..node.args.len()).map(of).fold(1, common_period),
            };
            // A step as long as the node cannot be taken, so any such period will do.
            periods.insert(id, period.min(node.ty.lanes));
        }
        periods[&root]
    }
}
