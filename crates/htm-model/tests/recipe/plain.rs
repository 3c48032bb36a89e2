//! `docs/zeta.md` restated as scalar loops over 64-bit integers. It shares no code with the model.

use htm_config::{Filter, Level, ZetaConfig};

pub struct Plain {
    config: ZetaConfig,
    level: Level,
    fixed: Vec<Vec<i64>>,
    seen: Vec<i64>,
    tam: Vec<Vec<i64>>,
    group_of: Vec<usize>,
    penalties: Vec<i64>,
    top: Vec<Vec<usize>>,
    weights: Vec<Vec<i64>>,
}

/// The first of `candidates` with the greatest merit.
pub fn best(
    candidates: impl Iterator<Item = usize>,
    merit: impl Fn(usize) -> i64,
) -> Option<usize> {
    candidates.reduce(|best, next| if merit(next) > merit(best) { next } else { best })
}

impl Plain {
    pub fn trained(config: &ZetaConfig, images: &[Vec<u8>], labels: &[usize]) -> Self {
        let mut plain = Self {
            config: config.clone(),
            level: config.levels[0].clone(),
            fixed: vec![],
            seen: vec![],
            tam: vec![],
            group_of: vec![],
            penalties: vec![],
            top: vec![],
            weights: vec![],
        };
        let first = images.iter().take(plain.level.training_images);
        first.clone().for_each(|image| plain.learn_columns(image));
        let columns = plain.fixed.len();
        (plain.seen, plain.tam) = (vec![0; columns], vec![vec![0; columns]; columns]);
        first.for_each(|image| plain.learn_tam(image));
        plain.group();
        for epoch in 0..config.top.epochs {
            for (pattern, (image, &label)) in images.iter().zip(labels).enumerate() {
                plain.learn_top(image, label, epoch, pattern);
            }
        }
        plain
    }

    pub fn scores(&self, image: &[u8]) -> Vec<i64> {
        self.infer(image, (0, 0)).2
    }

    pub fn tables(&self) -> Vec<Vec<i64>> {
        let (fixed, one) = (self.fixed.concat(), 1 << self.level.columns.fraction_bits);
        vec![
            vec![self.fixed.len() as i64],
            fixed.iter().map(|s| s.div_euclid(one)).collect(),
            fixed.iter().map(|s| s.rem_euclid(one)).collect(),
            self.seen.clone(),
            self.tam.iter().enumerate().flat_map(|(hi, row)| row[..hi].to_vec()).collect(),
            self.group_of.iter().map(|&g| g as i64).collect(),
            self.penalties.clone(),
            vec![self.top.len() as i64],
            self.top.concat().iter().map(|&g| g as i64).collect(),
            self.weights.concat(),
        ]
    }

    fn window(&self, image: &[u8], top: i64, left: i64) -> Vec<i64> {
        let (width, height) = (self.config.image.width as i64, self.config.image.height as i64);
        let pixel = |y: i64, x: i64| match (top + y, left + x) {
            (y, x) if y < 0 || x < 0 || y >= height || x >= width => 0,
            (y, x) => {
                i64::from(image[(y * width + x) as usize]) >> (8 - self.config.image.pixel_bits)
            }
        };
        let size = self.level.window.size as i64;
        let square = |low, high| (low..high).flat_map(move |y| (low..high).map(move |x| (y, x)));
        if self.level.filter == Filter::None {
            return square(0, size).map(|(y, x)| pixel(y, x)).collect();
        }
        let down = |y, x| pixel(y - 1, x) + 2 * pixel(y, x) + pixel(y + 1, x);
        let across = |y, x| pixel(y, x - 1) + 2 * pixel(y, x) + pixel(y, x + 1);
        let gx = square(1, size - 1).map(|(y, x)| (down(y, x + 1) - down(y, x - 1)) / 4);
        let gy = square(1, size - 1).map(|(y, x)| (across(y + 1, x) - across(y - 1, x)) / 4);
        gx.chain(gy).collect()
    }

    /// Rows of windows.
    fn windows(&self, image: &[u8], stride: usize, (dy, dx): (i64, i64)) -> Vec<Vec<Vec<i64>>> {
        let (pad, size) = (self.level.window.pad as i64, self.level.window.size as i64);
        let origins = |extent: usize| (-pad..=extent as i64 + pad - size).step_by(stride);
        let row =
            |y| origins(self.config.image.width).map(move |x| self.window(image, y + dy, x + dx));
        origins(self.config.image.height).map(|y| row(y).collect()).collect()
    }

    fn distances(&self, window: &[i64]) -> Vec<i64> {
        let bits = self.level.columns.fraction_bits;
        let distance =
            |s: &Vec<i64>| s.iter().zip(window).map(|(s, x)| (x - (s >> bits)).abs()).sum();
        self.fixed.iter().map(distance).collect()
    }

    fn winner(&self, window: &[i64]) -> Option<(usize, i64)> {
        let d = self.distances(window);
        best(0..d.len(), |k| -d[k]).map(|k| (k, d[k]))
    }

    fn learn_columns(&mut self, image: &[u8]) {
        let columns = self.level.columns;
        let one = 1 << columns.fraction_bits;
        for window in self.windows(image, 1, (0, 0)).concat() {
            let winner = self.winner(&window);
            let room = self.fixed.len() < columns.capacity;
            if winner.is_none_or(|(_, d)| d > columns.threshold.into() && room) {
                self.fixed.push(window.iter().map(|x| x * one + one / 2).collect());
            } else {
                for (s, x) in self.fixed[winner.unwrap().0].iter_mut().zip(window) {
                    *s += x - s.div_euclid(one);
                }
            }
        }
    }

    fn learn_tam(&mut self, image: &[u8]) {
        let row = |row: Vec<Vec<i64>>| row.iter().map(|x| self.winner(x).unwrap().0).collect();
        let winners: Vec<Vec<usize>> =
            self.windows(image, 1, (0, 0)).into_iter().map(row).collect();
        let tm = self.level.tam.look_back;
        for (y, row) in winners.iter().enumerate() {
            for (x, &k) in row.iter().enumerate() {
                self.seen[k] = (self.seen[k] + 1).min((1 << self.level.pcg.seen_bits) - 1);
                for lag in 1..=tm {
                    let left = (x >= lag).then(|| row[x - lag]);
                    let above = (y >= lag).then(|| winners[y - lag][x]);
                    for j in [left, above].into_iter().flatten().filter(|&j| j != k) {
                        let count = self.tam[k][j] + (tm + 1 - lag) as i64;
                        self.tam[k][j] = count.min((1 << self.level.tam.count_bits) - 1);
                        self.tam[j][k] = self.tam[k][j];
                    }
                }
            }
        }
    }

    fn group(&mut self) {
        let (n, tam) = (self.fixed.len(), &self.tam);
        let mut grown: Vec<Option<usize>> = vec![None; n];
        for g in 0..self.level.groups.count {
            for size in 0..self.level.groups.max_size {
                let counted = |j: &usize| size == 0 || grown[*j] == Some(g);
                let merit = |k: usize| (0..n).filter(counted).map(|j| tam[k][j]).sum();
                match best((0..n).filter(|&k| grown[k].is_none()), merit) {
                    Some(k) if size == 0 || merit(k) > 0 => grown[k] = Some(g),
                    _ => break,
                }
            }
        }
        for k in 0..n {
            let neighbour = best((0..n).filter(|&j| grown[j].is_some()), |j| tam[k][j]).unwrap();
            self.group_of.push(grown[k].or(grown[neighbour]).unwrap());
        }
        let log = |k: usize| i64::from(self.seen[k].max(1).ilog2());
        for k in 0..n {
            let peers = (0..n).filter(|&j| self.group_of[j] == self.group_of[k]);
            let octaves = peers.map(log).max().unwrap() - log(k);
            self.penalties.push(i64::from(self.level.pcg.penalty) * octaves);
        }
    }

    /// The winning groups, the activations and the scores.
    fn infer(&self, image: &[u8], moved: (i64, i64)) -> (Vec<usize>, Vec<i64>, Vec<i64>) {
        let (mut winners, mut energies) = (vec![], vec![0; self.top.len()]);
        for (p, x) in
            self.windows(image, self.level.window.stride, moved).concat().iter().enumerate()
        {
            let mut least = vec![i64::MAX; self.level.groups.count];
            for (k, d) in self.distances(x).iter().enumerate() {
                least[self.group_of[k]] = least[self.group_of[k]].min(d + self.penalties[k]);
            }
            winners.push(best(0..least.len(), |g| -least[g]).unwrap());
            for (energy, column) in energies.iter_mut().zip(&self.top) {
                let cost = (least[column[p]] - least[winners[p]]) >> self.level.belief.shift;
                *energy += cost.min((1 << self.level.belief.bits) - 1);
            }
        }
        let least = energies.iter().copied().min().unwrap_or(0);
        let activation =
            |energy: &i64| match (energy - least) / i64::from(self.config.top.energy_step) {
                32.. => 0,
                u => [255, 214, 180, 152][u as usize % 4] >> (u / 4),
            };
        let y: Vec<i64> = energies.iter().map(activation).collect();
        let score = |c: usize| y.iter().zip(&self.weights).map(|(y, w)| y * w[c]).sum();
        let scores = (0..self.config.classes).map(score).collect();
        (winners, y, scores)
    }

    fn learn_top(&mut self, image: &[u8], label: usize, epoch: usize, pattern: usize) {
        let top = self.config.top.clone();
        let turn = if top.translate { (pattern + epoch) % 5 } else { 0 };
        let (winners, y, scores) =
            self.infer(image, [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)][turn]);
        let shift = top.rate_shift as usize + epoch / top.epochs_per_shift;
        let limit = (1 << (top.weight_bits - 1)) - 1;
        for (c, score) in scores.iter().enumerate() {
            let s = if c == label { 1 } else { -1 };
            if s * score <= top.update_margin.into() {
                for (w, y) in self.weights.iter_mut().zip(&y) {
                    w[c] = (w[c] + s * (y >> shift)).clamp(-limit, limit);
                }
            }
        }
        let rival = best((0..scores.len()).filter(|&c| c != label), |c| scores[c]).unwrap();
        if scores[label] - scores[rival] <= top.insert_margin.into()
            && self.top.len() < top.capacity
        {
            let mut weights = vec![0; scores.len()];
            weights[label] = top.first_weight.into();
            self.weights.push(weights);
            self.top.push(winners);
        }
    }
}
