//! The top node, of each kind.

use htm_config::{TopKind, ZetaConfig};

use super::best;
use super::node::Belief;

pub struct Top {
    config: htm_config::Top,
    full: i64,
    columns: Vec<Vec<i64>>,
    weights: Vec<Vec<i64>>,
    priors: Vec<i64>,
}

impl Top {
    pub fn new(config: &ZetaConfig) -> Top {
        let full = (1 << config.levels.last().unwrap().belief.bits) - 1;
        let priors = vec![0; config.classes];
        Top { config: config.top.clone(), full, columns: vec![], weights: vec![], priors }
    }

    pub fn tables(&self) -> Vec<Vec<i64>> {
        let (count, weights) = (vec![self.weights.len() as i64], self.weights.concat());
        match self.config.kind {
            TopKind::Columns => vec![count, self.columns.concat(), weights],
            TopKind::Linear => vec![count, weights],
            TopKind::Nearest => vec![count, self.columns.concat(), weights, self.priors.clone()],
        }
    }

    fn strengths(&self, beliefs: &[Belief]) -> Vec<i64> {
        beliefs.iter().flat_map(|belief| &belief.costs).map(|cost| self.full - cost).collect()
    }

    fn activations(&self, beliefs: &[Belief]) -> Vec<i64> {
        if self.config.kind == TopKind::Linear {
            return self.strengths(beliefs);
        }
        let energy = |column: &Vec<i64>| {
            column.iter().zip(beliefs).map(|(&g, belief)| belief.costs[g as usize]).sum()
        };
        let energies: Vec<i64> = self.columns.iter().map(energy).collect();
        let least = energies.iter().copied().min().unwrap_or(0);
        let activation = |energy: &i64| match (energy - least) / i64::from(self.config.energy_step)
        {
            32.. => 0,
            u => [255, 214, 180, 152][u as usize % 4] >> (u / 4),
        };
        energies.iter().map(activation).collect()
    }

    fn nearest(&self, beliefs: &[Belief]) -> Option<(usize, i64)> {
        let x = self.strengths(beliefs);
        let d = |k: usize| self.columns[k].iter().zip(&x).map(|(a, b)| (a - b).pow(2)).sum::<i64>();
        best(0..self.columns.len(), |k| -d(k)).map(|k| (k, d(k)))
    }

    pub fn scores(&self, beliefs: &[Belief]) -> Vec<i64> {
        let classes = 0..self.priors.len();
        if self.config.kind == TopKind::Nearest {
            let k = self.nearest(beliefs).unwrap().0;
            let score = |c: usize| (self.weights[k][c] << self.config.prior_bits) + self.priors[c];
            return classes.map(score).collect();
        }
        let y = self.activations(beliefs);
        classes.map(|c| y.iter().zip(&self.weights).map(|(y, w)| y * w[c]).sum()).collect()
    }

    pub fn learn(&mut self, beliefs: &[Belief], label: usize, epoch: usize) {
        let (top, zeros) = (self.config.clone(), vec![0; self.priors.len()]);
        let (limit, room) = ((1 << (top.weight_bits - 1)) - 1, self.columns.len() < top.capacity);
        if top.kind == TopKind::Nearest {
            let known = self.nearest(beliefs).filter(|&(_, d)| d <= top.threshold.into() || !room);
            let k = known.map_or(self.columns.len(), |(k, _)| k);
            if known.is_none() {
                self.columns.push(self.strengths(beliefs));
                self.weights.push(zeros);
            }
            self.weights[k][label] = (self.weights[k][label] + 1).min(limit);
            self.priors[label] = (self.priors[label] + 1).min((1 << top.prior_bits) - 1);
            return;
        }

        let (y, scores) = (self.activations(beliefs), self.scores(beliefs));
        self.weights.resize(y.len(), zeros.clone());
        let halvings = top.step_halvings as usize;
        let step = |y: i64| match top.kind {
            TopKind::Linear => y << (halvings - epoch * (halvings + 1) / top.epochs),
            _ => y >> (top.rate_shift as usize + epoch / top.epochs_per_shift),
        };
        for (c, score) in scores.iter().enumerate() {
            let s = if c == label { 1 } else { -1 };
            if s * score <= top.update_margin.into() {
                for (w, &y) in self.weights.iter_mut().zip(&y) {
                    w[c] = (w[c] + s * step(y)).clamp(-limit, limit);
                }
            }
        }
        let rival = best((0..scores.len()).filter(|&c| c != label), |c| scores[c]).unwrap();
        let is_close = scores[label] - scores[rival] <= top.insert_margin.into();
        if top.kind == TopKind::Columns && is_close && room {
            self.weights.push(zeros);
            self.weights.last_mut().unwrap()[label] = top.first_weight.into();
            self.columns.push(beliefs.iter().map(|belief| belief.winner as i64).collect());
        }
    }
}
