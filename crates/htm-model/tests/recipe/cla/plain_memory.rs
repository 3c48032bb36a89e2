//! The temporal memory of the plain restatement.

use std::cmp::Reverse;

use htm_model::cla::ActiveColumn;

use super::plain::Plain;

/// What the step before left.
#[derive(Default)]
struct Previous {
    cells: Vec<i64>,
    winners: Vec<i64>,
    lost: bool,
}

impl Previous {
    fn lights(&self, (cell, permanence): (i64, i64)) -> bool {
        permanence > 0 && self.cells.contains(&cell)
    }
}

struct Segment {
    index: usize,
    owner: usize,
    matched: usize,
    is_active: bool,
}

impl Plain {
    pub fn winner_cell(&self, active: ActiveColumn) -> usize {
        usize::from(active.column) * self.config.layers[self.layer].memory.cells
            + usize::from(active.winner)
    }

    pub fn predicted_cells(&self) -> Vec<usize> {
        let segments = self.segments(&self.previous());
        let is_predicted =
            |&cell: &usize| segments.iter().any(|it| it.is_active && it.owner == cell);
        (0..self.config.layers[self.layer].total_cells()).filter(is_predicted).collect()
    }

    fn previous(&self) -> Previous {
        let config = self.config.layers[self.layer].memory;
        let lost = config.protect && self.get("layer.lost", 0) == 1;
        let mut previous = Previous { lost, ..Previous::default() };
        for (rank, active) in self.columns_in("layer.active", 0).into_iter().enumerate() {
            let cells = i64::from(active.column) * config.cells as i64..;
            let flagged = cells.zip(self.row("layer.active_cells", rank)).filter(|it| it.1 == 1);
            previous.cells.extend(flagged.map(|it| it.0));
            previous.winners.push(self.winner_cell(active) as i64);
        }
        previous
    }

    fn slots(&self, segment: usize) -> Vec<(i64, i64)> {
        let cells = self.row("layer.sources", segment);
        cells.into_iter().zip(self.row("layer.distal", segment)).collect()
    }

    fn segments(&self, previous: &Previous) -> Vec<Segment> {
        let config = self.config.layers[self.layer].memory;
        let judge = |index| {
            let mut lit = self.slots(index);
            lit.retain(|&slot| previous.lights(slot));
            let connected = lit.iter().filter(|slot| slot.1 >= config.connected.into()).count();
            let owner = self.get("layer.owners", index) as usize;
            Segment { index, owner, matched: lit.len(), is_active: connected >= config.activation }
        };
        (0..self.get("layer.pool", 0) as usize).map(judge).collect()
    }

    pub fn remember(&mut self, columns: &[usize], reset: bool, learns: bool) -> Vec<ActiveColumn> {
        let config = self.config.layers[self.layer].memory;
        let cells = config.cells;
        let previous = if reset { Previous::default() } else { self.previous() };
        let segments = self.segments(&previous);
        self.table("layer.active").values.fill(0);
        self.table("layer.active_cells").values.fill(0);
        let (mut best_segments, mut unmatched) = (Vec::new(), Vec::new());
        for (rank, &column) in columns.iter().enumerate() {
            let owned = || segments.iter().filter(|it| it.owner / cells == column);
            let predicted: Vec<_> = owned().filter(|it| it.is_active).map(|it| it.owner).collect();
            let matching = owned().filter(|it| it.matched >= config.matching);
            let best = matching.min_by_key(|it| (Reverse(it.matched), it.index));
            let winner = match (predicted.iter().min(), best) {
                (Some(&lowest), _) => lowest,
                (None, Some(best)) => {
                    best_segments.push(best.index);
                    best.owner
                }
                (None, None) => {
                    let winner = column * cells + self.get("layer.pointers", column) as usize;
                    unmatched.push(winner);
                    winner
                }
            };
            let state = if predicted.is_empty() { 1 } else { 2 };
            self.put("layer.active", rank, &[state, column as i64, (winner % cells) as i64]);
            for cell in 0..cells {
                let is_active =
                    predicted.is_empty() || predicted.contains(&(column * cells + cell));
                self.set("layer.active_cells", rank, cell, is_active.into());
            }
        }

        if learns && config.learning {
            let r = self.draw(1) as usize;
            let loss = |amount: u8| if previous.lost { 0 } else { -i64::from(amount) };
            for &Segment { index, owner, matched, is_active } in &segments {
                let was_right = is_active && columns.contains(&(owner / cells));
                if was_right || best_segments.contains(&index) {
                    self.adapt(index, &previous, config.increment.into(), loss(config.decrement));
                    self.grow(index, config.growth.saturating_sub(matched), r, &previous);
                } else if is_active {
                    self.adapt(index, &previous, loss(config.punishment), 0);
                }
                if was_right && !previous.lost && self.get("layer.uses", index) < 3 {
                    self.add("layer.uses", index, 1);
                }
            }
            for winner in unmatched.into_iter().filter(|_| !previous.winners.is_empty()) {
                self.put("layer.pointers", winner / cells, &[((winner + 1) % cells) as i64]);
                if let Some(place) = self.find_place() {
                    self.put("layer.owners", place, &[winner as i64]);
                    self.put("layer.uses", place, &[0]);
                    self.put("layer.sources", place, &vec![0; config.synapses]);
                    self.put("layer.distal", place, &vec![0; config.synapses]);
                    self.grow(place, config.growth, r, &previous);
                }
            }
            let in_use = self.in_use();
            self.set("layer.pool", 0, 1, in_use as i64);
        }
        let active = self.columns_in("layer.active", 0);
        if config.protect {
            let bursting = active.iter().filter(|it| it.bursting).count();
            let lost = !previous.winners.is_empty() && 2 * bursting > active.len();
            self.put("layer.lost", 0, &[lost.into()]);
        }
        active
    }

    fn in_use(&mut self) -> usize {
        self.table("layer.uses").values.iter().filter(|&&uses| uses > 0).count()
    }

    fn find_place(&mut self) -> Option<usize> {
        let (count, size) =
            (self.get("layer.pool", 0), self.config.layers[self.layer].memory.segments);
        if count < size as i64 {
            self.add("layer.pool", 0, 1);
            for name in ["layer.owners", "layer.uses", "layer.sources", "layer.distal"] {
                let table = self.table(name);
                table.values.extend(vec![0; table.fields]);
            }
            return Some(count as usize);
        }
        for _ in 0..16 {
            let segment = self.draw(1) as usize / 65536 * size / 65536;
            if self.get("layer.uses", segment) == 0 {
                return Some(segment);
            }
            if 4 * self.in_use() > 3 * size {
                self.add("layer.uses", segment, -1);
            }
        }
        None
    }

    fn adapt(&mut self, segment: usize, previous: &Previous, if_lit: i64, otherwise: i64) {
        for (at, slot) in self.slots(segment).into_iter().enumerate() {
            let change = if previous.lights(slot) { if_lit } else { otherwise };
            self.set("layer.distal", segment, at, (slot.1 + change).clamp(0, 15));
        }
    }

    fn grow(&mut self, segment: usize, mut wanted: usize, r: usize, previous: &Previous) {
        let (config, q) = (self.config.layers[self.layer].memory, self.ranks().next_power_of_two());
        for &winner in (0..q).filter_map(|turn| previous.winners.get((r + segment + turn) % q)) {
            let slots = self.slots(segment);
            if wanted == 0 || slots.iter().any(|slot| slot.0 == winner && slot.1 > 0) {
                continue;
            }
            let is_protected = |at: usize| previous.lost && slots[at].1 >= config.connected.into();
            let free =
                (0..slots.len()).filter(|&at| !previous.lights(slots[at]) && !is_protected(at));
            if let Some(at) = free.min_by_key(|&at| (slots[at].1, at)) {
                self.set("layer.sources", segment, at, winner);
                self.set("layer.distal", segment, at, config.initial.into());
                wanted -= 1;
            }
        }
    }
}
