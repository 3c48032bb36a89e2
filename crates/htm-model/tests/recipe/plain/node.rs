//! One node of a level.

use htm_config::{BeliefFormat, Distance, Growth, Level, Nodes, TamLayout};

use super::best;

/// A window's winning group, and each group's cost.
#[derive(Clone)]
pub struct Belief {
    pub winner: usize,
    pub costs: Vec<i64>,
}

#[derive(Clone)]
pub enum Window {
    Elements(Vec<i64>),
    Children(Vec<Belief>),
}

#[derive(Clone)]
pub struct Node {
    level: Level,
    is_first: bool,
    columns: Vec<Vec<i64>>,
    seen: Vec<i64>,
    tam: Vec<Vec<i64>>,
    group_of: Vec<usize>,
    /// A penalty, or the weight of the column's own group.
    pcg: Vec<i64>,
}

impl Node {
    pub fn all(level: &Level, is_first: bool, windows: usize) -> Vec<Node> {
        let (columns, seen, tam, group_of, pcg) = Default::default();
        let node = Node { level: level.clone(), is_first, columns, seen, tam, group_of, pcg };
        vec![node; if level.nodes == Nodes::Shared { 1 } else { windows }]
    }

    pub fn tables(&self) -> Vec<Vec<i64>> {
        let Level { columns, groups, tam, belief, .. } = &self.level;
        let (n, all, one) = (self.columns.len(), self.columns.concat(), 1 << columns.fraction_bits);
        let mut tables = vec![vec![n as i64], all.iter().map(|s| s.div_euclid(one)).collect()];
        if self.is_first && !columns.fixed {
            tables.push(all.iter().map(|s| s.rem_euclid(one)).collect());
        }
        let row = |a: usize| {
            let length = if tam.layout == TamLayout::Square { columns.capacity } else { a };
            (0..length).map(move |b| if b < n { self.tam[a][b] } else { 0 })
        };
        tables.extend([self.seen.clone(), (0..n).flat_map(row).collect()]);
        tables.push(self.group_of.iter().map(|&g| g as i64).collect());
        if belief.format == BeliefFormat::Probability {
            let row = |k| (0..groups.count).map(move |g| self.weight(k, g));
            tables.push((0..n).flat_map(row).collect());
        } else {
            tables.push(self.pcg.clone());
            if columns.forget_below > 0 {
                tables.push((0..n).map(|k| i64::from(!self.is_kept(k))).collect());
            }
        }
        tables
    }

    fn is_kept(&self, k: usize) -> bool {
        self.seen[k] >= self.level.columns.forget_below.into()
    }

    fn weight(&self, k: usize, g: usize) -> i64 {
        if self.group_of[k] == g { self.pcg[k] } else { 0 }
    }

    fn distances(&self, window: &Window) -> Vec<i64> {
        let bits = self.level.columns.fraction_bits;
        let power = if self.level.distance == Distance::Squared { 2 } else { 1 };
        let distance = |column: &Vec<i64>| match window {
            Window::Elements(x) => {
                column.iter().zip(x).map(|(s, x)| (x - (s >> bits)).abs().pow(power)).sum::<i64>()
            }
            Window::Children(all) => {
                column.iter().zip(all).map(|(&g, b)| b.costs[g as usize]).sum()
            }
        };
        self.columns.iter().map(distance).collect()
    }

    pub fn winner(&self, window: &Window) -> Option<(usize, i64)> {
        let d = self.distances(window);
        best(0..d.len(), |k| -d[k]).map(|k| (k, d[k]))
    }

    pub fn learn_column(&mut self, window: &Window) {
        let columns = self.level.columns;
        let (one, winner) = (1 << columns.fraction_bits, self.winner(window));
        let room = self.columns.len() < columns.capacity;
        if winner.is_none_or(|(_, d)| d > columns.threshold.into() && room) {
            self.columns.push(match window {
                Window::Elements(x) => x.iter().map(|x| x * one + one / 2).collect(),
                Window::Children(all) => all.iter().map(|b| b.winner as i64).collect(),
            });
            let n = self.columns.len();
            (self.seen, self.tam) = (vec![0; n], vec![vec![0; n]; n]);
        } else if let (Window::Elements(x), false) = (window, columns.fixed) {
            for (s, x) in self.columns[winner.unwrap().0].iter_mut().zip(x) {
                *s += x - s.div_euclid(one);
            }
        }
    }

    /// `earlier` gives the earlier winners at a lag.
    pub fn count(&mut self, k: usize, earlier: impl Fn(usize) -> Vec<usize>) {
        self.seen[k] = (self.seen[k] + 1).min((1 << self.level.pcg.seen_bits) - 1);
        let tm = self.level.tam.look_back;
        for lag in 1..=tm {
            for j in earlier(lag).into_iter().filter(|&j| j != k) {
                let count = self.tam[k][j] + (tm + 1 - lag) as i64;
                self.tam[k][j] = count.min((1 << self.level.tam.count_bits) - 1);
                self.tam[j][k] = self.tam[k][j];
            }
        }
    }

    /// The members of one group, out of the `free` columns.
    fn grow(&self, free: &[usize]) -> Vec<usize> {
        let (groups, tam) = (self.level.groups, &self.tam);
        let sum = |k: usize| tam[k].iter().sum::<i64>();
        let mut members: Vec<_> = best(free.iter().copied(), sum).into_iter().collect();
        let mut offer = |merit: &dyn Fn(&[usize], usize) -> i64,
                         holds: &dyn Fn(&[usize], i64) -> bool| {
            let others = free.iter().copied().filter(|k| !members.contains(k));
            if let Some(k) = best(others, |k| merit(&members, k))
                && members.len() < groups.max_size
                && (holds(&members, merit(&members, k)) || members.len() < groups.min_size)
            {
                members.push(k);
            }
            members.len()
        };
        for turn in 0..groups.max_size {
            if groups.growth == Growth::SummedLinks {
                offer(&|members, k| members.iter().map(|&j| tam[k][j]).sum(), &|_, n| n > 0);
                continue;
            }
            let normalised = |members: &[usize], n: i64| {
                (n << groups.link_bits) / sum(members[turn]).max(1) != 0
            };
            let sizes =
                (0..groups.neighbours).map(|_| offer(&|all, k| tam[all[turn]][k], &normalised));
            if sizes.max().unwrap() <= turn + 1 {
                break;
            }
        }
        members
    }

    pub fn group(&mut self) {
        let n = self.columns.len();
        let kept: Vec<_> = (0..n).filter(|&k| self.is_kept(k)).collect();
        let mut free = kept.clone();
        (self.group_of, self.pcg) = (vec![0; n], vec![0; n]);
        for g in 0..self.level.groups.count {
            for k in self.grow(&free) {
                self.group_of[k] = g;
                free.retain(|&j| j != k);
            }
        }
        for &k in &free {
            let grown = kept.iter().copied().filter(|j| !free.contains(j));
            self.group_of[k] = self.group_of[best(grown, |j| self.tam[k][j]).unwrap()];
        }
        let (pcg, log) = (self.level.pcg, |seen: i64| i64::from(seen.max(1).ilog2()));
        for &k in &kept {
            let peers = kept.iter().filter(|&&j| self.group_of[j] == self.group_of[k]);
            let (own, most) = (self.seen[k], peers.map(|&j| self.seen[j]).max().unwrap());
            self.pcg[k] = match self.level.belief.format {
                BeliefFormat::Cost => i64::from(pcg.penalty) * (log(most) - log(own)),
                BeliefFormat::Probability => {
                    (((1 << pcg.weight_bits) - 1) * own / most.max(1)).max(1)
                }
            };
        }
    }

    pub fn belief(&self, window: &Window, normalizer_bits: u32) -> Belief {
        let (belief, groups, d) =
            (self.level.belief, self.level.groups.count, self.distances(window));
        let full = (1 << belief.bits) - 1;
        if belief.format == BeliefFormat::Probability {
            let table = belief.gaussian();
            let y = |k: usize| table.get((d[k] >> belief.shift) as usize).map_or(0, |&y| y.into());
            let activation = |g| (0..d.len()).map(|k| -> i64 { self.weight(k, g) * y(k) }).sum();
            let a: Vec<i64> = (0..groups).map(activation).collect();
            let sum = a.iter().sum::<i64>().max(1);
            let strength =
                |a| (((1 << normalizer_bits) - 1) * a / sum) >> (normalizer_bits - belief.bits);
            let costs = a.iter().map(|&a| full - strength(a)).collect();
            return Belief { winner: best(0..groups, |g| a[g]).unwrap(), costs };
        }
        let mut least = vec![i64::MAX; groups];
        for k in (0..d.len()).filter(|&k| self.is_kept(k)) {
            least[self.group_of[k]] = least[self.group_of[k]].min(d[k] + self.pcg[k]);
        }
        let winner = best(0..groups, |g| -least[g]).unwrap();
        let cost = |&d: &i64| match d {
            i64::MAX => full,
            _ => ((d - least[winner]) >> belief.shift).min(full),
        };
        Belief { winner, costs: least.iter().map(cost).collect() }
    }
}
