//! Lane numbers that move with a loop, and fixed maps between them.

/// Lane `lane + stride * turn`, where `turn` counts the turns of the loop being compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Position {
    pub stride: usize,
    pub lane: usize,
}

impl Position {
    pub fn plus(self, lanes: usize) -> Position {
        Position { lane: self.lane + lanes, ..self }
    }

    pub fn times(self, factor: usize) -> Position {
        Position { stride: self.stride * factor, lane: self.lane * factor }
    }
}

/// The least number of steps of `step` that make a multiple of `period`.
pub(crate) fn period_for(period: usize, step: usize) -> usize {
    let (mut divisor, mut rest) = (period, step);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    period / divisor
}

/// The wiring of [`netlist::Op::Shuffle`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Map {
    pub start: usize,
    /// `(count, stride)`, outermost first.
    pub axes: Vec<(usize, usize)>,
}

impl Map {
    pub fn new(start: usize, axes: impl IntoIterator<Item = (usize, usize)>) -> Map {
        let mut merged: Vec<(usize, usize)> = Vec::new();
        for (count, stride) in axes.into_iter().filter(|axis| axis.0 != 1) {
            match merged.last_mut() {
                Some(outer) if outer.1 == count * stride => *outer = (outer.0 * count, stride),
                _ => merged.push((count, stride)),
            }
        }
        Map { start, axes: merged }
    }

    pub fn lanes(&self) -> usize {
        self.axes.iter().map(|axis| axis.0).product()
    }

    /// Source lanes between neighbouring lanes.
    pub fn inner_stride(&self) -> usize {
        self.axes.last().map_or(1, |axis| axis.1)
    }

    pub fn is_contiguous(&self) -> bool {
        self.axes.len() <= 1 && self.inner_stride() == 1
    }

    /// The lanes in one step of the outermost axis, and the source lanes that it moves by.
    fn outer_step(&self) -> (usize, usize) {
        self.axes.first().map_or((1, 0), |&(count, stride)| (self.lanes() / count, stride))
    }

    /// The stride of `at` must be a multiple of [`Map::period`].
    pub fn source(&self, at: Position) -> Position {
        let (mut lane, mut rest) = (self.start, at.lane);
        for &(count, stride) in self.axes.iter().rev() {
            lane += rest % count * stride;
            rest /= count;
        }
        let (lanes, stride) = self.outer_step();
        Position { stride: at.stride / lanes * stride, lane }
    }

    /// The lanes after which the wiring repeats, moved by a multiple of `source_period`.
    pub fn period(&self, source_period: usize) -> usize {
        let (lanes, stride) = self.outer_step();
        lanes.saturating_mul(period_for(source_period, stride))
    }
}
