//! `docs/cla.md`, sentence by sentence, on the state tables themselves and with no thought of speed.

use std::cmp::Reverse;

use htm_config::ClaConfig;
use htm_config::cla::Encoder;
use htm_model::Table;
use htm_model::cla::{ActiveColumn, Classified, Input, Output, Value};

pub struct Plain {
    pub config: ClaConfig,
    pub tables: Vec<Table>,
    /// The layer at work, whose tables go by the names `layer.*`. It is 0 between steps.
    pub layer: usize,
}

/// A table of weights, a row of it, and that row's shift.
type Feature = (&'static str, usize, u32);

fn lg(x: i64) -> i64 {
    if x == 0 {
        return 0;
    }
    let digits = format!("{x:b}000");
    8 * (digits.len() as i64 - 4) + i64::from_str_radix(&digits[1..4], 2).unwrap()
}

impl Plain {
    /// Takes only the names and shapes of the tables.
    pub fn at_power_up(config: &ClaConfig, mut tables: Vec<Table>) -> Self {
        tables.iter_mut().for_each(|table| table.values.fill(0));
        let mut plain = Self { config: config.clone(), tables, layer: 0 };
        plain.set("anomaly.state", 0, 4, 65535);
        (0..config.layers.len()).rev().for_each(|layer| plain.power_up_layer(layer));
        plain
    }

    fn power_up_layer(&mut self, layer: usize) {
        self.layer = layer;
        for row in 0..2 {
            let generator = (2 * layer + row) as i64;
            let start =
                ((2 * i64::from(self.config.seed) + generator) * 0x9E37_79B1 % (1 << 32)) | 1;
            self.put("layer.random", row, &[start % 65536, start / 65536]);
        }
        let synapses = self.table("layer.proximal").fields;
        for column in 0..self.config.layers[layer].pooler.columns {
            let draws: Vec<_> = (0..synapses.div_ceil(4)).map(|_| self.draw(0)).collect();
            for synapse in 0..synapses {
                let byte = draws[synapse / 4] >> (8 * (synapse % 4));
                self.set("layer.proximal", column, synapse, byte % 16);
                self.set("layer.choices", column, synapse, byte / 16 % 2);
            }
        }
    }

    fn place(&self, name: &str) -> usize {
        let is_meant = |full: &str| match name.strip_prefix("layer") {
            Some(".history") if self.layer == 0 => full == "history.columns",
            Some(rest) => full.ends_with(rest) && full.as_bytes()[5] == b'0' + self.layer as u8,
            None => full == name,
        };
        self.tables.iter().position(|table| is_meant(&table.name)).expect(name)
    }

    pub fn table(&mut self, name: &str) -> &mut Table {
        let place = self.place(name);
        &mut self.tables[place]
    }

    pub fn row(&self, name: &str, row: usize) -> Vec<i64> {
        let table = &self.tables[self.place(name)];
        table.values[row * table.fields..][..table.fields].iter().map(|&it| it.into()).collect()
    }

    pub fn get(&self, name: &str, row: usize) -> i64 {
        self.row(name, row)[0]
    }

    pub fn set(&mut self, name: &str, row: usize, field: usize, value: i64) {
        let table = self.table(name);
        table.values[row * table.fields + field] = value.try_into().unwrap();
    }

    pub fn put(&mut self, name: &str, row: usize, values: &[i64]) {
        values.iter().enumerate().for_each(|(field, &value)| self.set(name, row, field, value));
    }

    pub fn add(&mut self, name: &str, row: usize, change: i64) {
        self.set(name, row, 0, self.get(name, row) + change);
    }

    fn halve(&mut self, name: &str) {
        self.table(name).values.iter_mut().for_each(|value| *value /= 2);
    }

    pub fn draw(&mut self, generator: usize) -> i64 {
        let halves = self.row("layer.random", generator);
        let mut x = halves[0] + 65536 * halves[1];
        x = (x ^ x << 13) % (1 << 32);
        x ^= x >> 17;
        x = (x ^ x << 5) % (1 << 32);
        self.put("layer.random", generator, &[x % 65536, x / 65536]);
        x
    }

    pub fn step(&mut self, input: &Input) -> Output {
        let kept = self.gate(input);
        let is_gap = input.values[0] == Value::Missing || kept.is_some();
        let learns = input.learn && !is_gap;
        self.begin(input);
        if let Some(value) = kept {
            let position = self.get("clock", 0) as usize;
            self.set("history.values", position, 0, value);
            self.set("history.missing", position, 0, 1);
        }
        let bits = self.encode(0, |field| match &input.values[field] {
            Value::Bits(bits) => Some(bits.clone()),
            _ => None,
        });
        let encoded: Vec<_> = bits.iter().map(|bit| bit.0).collect();
        let mut output = Output { gated: kept.is_some(), ..Output::default() };
        for layer in 0..self.config.layers.len() {
            self.layer = layer;
            let bits = self.layer_input(&encoded, &output);
            let columns = self.pool(bits, input.reset, learns, &mut output);
            match self.remember(&columns, input.reset, learns) {
                columns if layer == 0 => output.columns = columns,
                columns => output.upper.push(columns),
            }
            let is_read = self.config.predictor.as_ref().is_some_and(|it| it.layer == layer)
                || self.config.classifier.is_some_and(|it| it.layer == layer);
            if is_read && self.config.longest_horizon() > 0 {
                let first = self.ring_row(0, self.config.column_ring_rows()) * self.ranks();
                for rank in 0..self.ranks() {
                    self.put("layer.history", first + rank, &self.row("layer.active", rank));
                }
            }
        }
        self.layer = 0;
        if !is_gap {
            self.judge(learns, &mut output);
        }
        output.predictions = self.predict(learns);
        output.class = self.classify(input.label.filter(|_| learns));
        self.expect(&output.predictions);
        self.layer = 0;
        output
    }

    pub fn ranks(&self) -> usize {
        self.config.layers[self.layer].pooler.active
    }

    fn age(&self) -> usize {
        self.row("clock", 0)[1] as usize
    }

    fn ring_row(&self, ago: usize, rows: usize) -> usize {
        (self.get("clock", 0) - ago as i64).rem_euclid(rows as i64) as usize
    }

    fn ring(&self, name: &str, place: usize, ago: usize) -> i64 {
        self.row(name, self.ring_row(ago, self.config.value_ring_rows()))[place]
    }

    fn begin(&mut self, input: &Input) {
        let (clock, rows) = (self.row("clock", 0), self.config.value_ring_rows() as i64);
        let age = if input.reset || clock[2] == 0 { 0 } else { (clock[1] + 1).min(rows - 1) };
        let position = (clock[0] + 1) % rows;
        self.put("clock", 0, &[position, age, 1]);
        let fields = self.config.fields.clone().into_iter().zip(&input.values);
        for (place, (_, value)) in fields.filter(|it| it.0.encoder() != Encoder::Raw).enumerate() {
            let (value, missing) = match *value {
                Value::Word(word) => (word.into(), 0),
                _ => (self.ring("history.values", place, 1), 1),
            };
            self.set("history.values", position as usize, place, value);
            self.set("history.missing", position as usize, place, missing);
        }
    }

    /// Each input bit of the step `ago`, with its field's `weight_shift`.
    fn encode(&self, ago: usize, raw: impl Fn(usize) -> Option<Vec<bool>>) -> Vec<(bool, u32)> {
        let (mut bits, mut place) = (Vec::new(), 0);
        for (index, field) in self.config.fields.iter().enumerate() {
            let (buckets, width) = (field.buckets as i64, field.width as i64);
            if field.encoder() == Encoder::Raw {
                let given = raw(index).unwrap_or(vec![false; field.buckets]);
                bits.extend(given.into_iter().map(|bit| (bit, 0)));
                continue;
            }
            for delay in &field.delays {
                let q = self.ring("history.values", place, ago + delay);
                let present = self.ring("history.missing", place, ago + delay) == 0;
                let bucket = q * buckets / 65536;
                bits.extend((0..field.tap_bits() as i64).map(|bit| {
                    let is_set = match field.encoder() {
                        Encoder::Scalar => bucket <= bit && bit < bucket + width,
                        Encoder::Cyclic => present && (bit - bucket).rem_euclid(buckets) < width,
                        _ => present && bit / width == q,
                    };
                    (is_set && ago + delay <= self.age(), field.weight_shift)
                }));
            }
            place += 1;
        }
        bits
    }

    /// The input and the permanence of each synapse.
    fn proximal(&self, column: usize) -> Vec<(usize, i64)> {
        let choices = self.row("layer.choices", column).into_iter().enumerate();
        let inputs = choices.map(|(synapse, choice)| 2 * synapse + choice as usize);
        inputs.zip(self.row("layer.proximal", column)).collect()
    }

    fn pool(
        &mut self,
        mut bits: Vec<bool>,
        reset: bool,
        learns: bool,
        output: &mut Output,
    ) -> Vec<usize> {
        let pooler = self.config.layers[self.layer].pooler;
        bits.push(false);
        let overlap =
            |column| self.proximal(column).iter().filter(|it| bits[it.0] && it.1 >= 8).count();
        let overlaps: Vec<_> = (0..pooler.columns).map(overlap).collect();
        let plain_strengths = self.strengths(&overlaps, reset);
        let strength = |column: usize| {
            let boost = pooler.boost.map_or(1, |boost| {
                let lack = i64::from(boost.min_duty) - self.get("layer.duties", column);
                16 + i64::from(boost.strength) * lack.max(0)
            });
            plain_strengths[column] * boost
        };
        let strengths: Vec<_> = (0..pooler.columns).map(strength).collect();
        let order = |column: usize| (Reverse(strengths[column]), column);
        let survives = |column: usize| {
            pooler.local.is_none_or(|local| {
                let near = (0..pooler.columns).filter(|it| it.abs_diff(column) <= local.radius);
                near.filter(|&other| order(other) < order(column)).count() < local.winners
            })
        };
        let mut active: Vec<_> =
            (0..pooler.columns).filter(|&it| strengths[it] > 0 && survives(it)).collect();
        active.sort_by_key(|&column| order(column));
        active.truncate(pooler.active);

        if pooler.reconstruct {
            let mut sums = vec![0; bits.len()];
            for (input, permanence) in active.iter().flat_map(|&column| self.proximal(column)) {
                sums[input] += if permanence >= 8 { 1 } else { -1 };
            }
            output.reconstruction = sums[..bits.len() - 1].iter().map(|&sum| sum > 0).collect();
        }
        for &column in active.iter().filter(|_| learns && pooler.learning) {
            let r = self.draw(0);
            for (synapse, (input, mut permanence)) in self.proximal(column).into_iter().enumerate()
            {
                if bits[input] && r % (1 << pooler.raise_shift) == 0 {
                    permanence += i64::from(pooler.increment);
                }
                if !bits[input] && (r >> 16) % (1 << pooler.lower_shift) == 0 {
                    permanence -= i64::from(pooler.decrement);
                }
                self.set("layer.proximal", column, synapse, permanence.clamp(0, 15));
            }
        }
        if let Some(boost) = pooler.boost.filter(|_| learns) {
            active.iter().for_each(|&column| self.add("layer.duties", column, 1));
            self.add("layer.duty_clock", 0, 1);
            if self.get("layer.duty_clock", 0) == i64::from(boost.period) {
                self.put("layer.duty_clock", 0, &[0]);
                self.halve("layer.duties");
            }
        }
        active
    }

    fn judge(&mut self, learns: bool, output: &mut Output) {
        let config = self.config.anomaly;
        let [mut steps, mut mean, mut total, hold, mut low, mut high] =
            self.row("anomaly.state", 0).try_into().unwrap();
        steps += i64::from(learns);
        let mut x = 0;
        for active in output.columns.iter().filter(|active| active.bursting) {
            let w = (lg(steps) - lg(self.get("anomaly.wins", active.column.into()) + 1)).max(0);
            x += w * w / 64;
        }
        mean += (x * (1024 / self.ranks() as i64) - mean).div_euclid(1 << config.smoothing_shift);
        if steps > 64 {
            let bin = (lg(mean + 16384) - 112) as usize;
            let sum: i64 = (bin..32).map(|bin| self.get("anomaly.bins", bin)).sum();
            output.level = (lg(total + 1) - lg(1 + sum) - 32).clamp(0, 63) as u8;
            if learns {
                self.add("anomaly.bins", bin, 1);
                total += 1;
            }
            if total == 4096 {
                self.halve("anomaly.bins");
                total = (0..32).map(|bin| self.get("anomaly.bins", bin)).sum();
            }
        }
        if learns {
            output.columns.iter().for_each(|it| self.add("anomaly.wins", it.column.into(), 1));
            if steps == 32768 {
                steps /= 2;
                self.halve("anomaly.wins");
            }
        }
        if config.range_rule {
            let q = self.ring("history.values", 0, 0);
            output.out_of_range = high > low
                && i64::from(config.range_divisor) * (q - high).max(low - q) > high - low;
            if learns {
                (low, high) = (low.min(q), high.max(q));
            }
        }
        let least = if config.range_rule { config.alarm_level } else { config.alarm_level_alone };
        let is_event = output.out_of_range || output.level >= least;
        output.alarm = is_event && hold == 0;
        let hold = if is_event { config.hold_off.into() } else { (hold - 1).max(0) };
        self.put("anomaly.state", 0, &[steps, mean, total, hold, low, high]);
    }

    pub fn columns_in(&self, name: &str, first_row: usize) -> Vec<ActiveColumn> {
        let rows = (0..self.ranks()).map(|rank| self.row(name, first_row + rank));
        let read = |row: Vec<i64>| ActiveColumn {
            column: row[1] as u16,
            winner: row[2] as u8,
            bursting: row[0] == 1,
        };
        rows.filter(|row| row[0] > 0).map(read).collect()
    }

    /// The features of the step `ago`, but for its input bits.
    fn features(&self, ago: usize, kinds: [(&'static str, u32); 2]) -> Vec<Feature> {
        let first = self.ring_row(ago, self.config.column_ring_rows()) * self.ranks();
        let columns = match ago {
            0 => self.columns_in("layer.active", 0),
            _ => self.columns_in("layer.history", first),
        };
        let mut features = Vec::new();
        for active in columns {
            features.push((kinds[0].0, active.column.into(), kinds[0].1));
            if !active.bursting {
                features.push((kinds[1].0, self.winner_cell(active), kinds[1].1));
            }
        }
        features.retain(|feature| feature.2 > 0);
        features
    }

    fn weigh(&self, features: &[Feature], field: usize) -> i64 {
        features.iter().map(|&(name, row, _)| self.row(name, row)[field]).sum()
    }

    fn gain(&mut self, (name, row, _): Feature, field: usize, change: i64, bits: u32) {
        let most = (1 << (bits - 1)) - 1;
        self.set(name, row, field, (self.row(name, row)[field] + change).clamp(-most, most));
    }

    fn predict(&mut self, learns: bool) -> Vec<u16> {
        let Some(config) = self.config.predictor.clone() else { return Vec::new() };
        self.layer = config.layer;
        let (scale, limit) = (1 << config.fraction_bits, i64::from(config.error_limit));
        let forecast = |plain: &Self, index, ago| {
            let kinds = [
                ("predictor.columns", config.column_shift),
                ("predictor.cells", config.cell_shift),
            ];
            let mut features = plain.features(ago, kinds);
            let bits = plain.encode(ago, |_| None).into_iter().enumerate();
            let weighed = bits.filter(|&(_, (is_set, shift))| is_set && shift > 0);
            features.extend(weighed.map(|(bit, (_, shift))| ("predictor.inputs", bit, shift)));
            let change = plain.weigh(&features, index).div_euclid(scale);
            ((plain.ring("history.values", 0, ago) + change).clamp(0, 65535), features)
        };
        let mut predictions = Vec::new();
        for (index, &horizon) in config.horizons.iter().enumerate() {
            if learns && horizon <= self.age() {
                let (expected, features) = forecast(self, index, horizon);
                let error = (self.ring("history.values", 0, 0) - expected).clamp(-limit, limit);
                for feature @ (_, _, d) in features {
                    let change = (error * scale + (1 << (d - 1))).div_euclid(1 << d);
                    self.gain(feature, index, change, config.weight_bits);
                }
            }
            predictions.push(forecast(self, index, 0).0 as u16);
        }
        predictions
    }

    fn classify(&mut self, label: Option<u16>) -> Option<Classified> {
        let config = self.config.classifier?;
        self.layer = config.layer;
        let kinds = [("classifier.columns", 1), ("classifier.cells", config.cells.into())];
        let best = |features: &[Feature], but: Option<usize>| {
            let classes = (0..config.classes).filter(|&class| Some(class) != but);
            classes.map(|class| (-self.weigh(features, class), class)).min().unwrap()
        };
        let (negated, class) = best(&self.features(0, kinds), None);
        let label = label.map(usize::from).filter(|&label| label < config.classes);
        if let Some(label) = label.filter(|_| config.horizon <= self.age()) {
            let features = self.features(config.horizon, kinds);
            let (negated, rival) = best(&features, Some(label));
            if self.weigh(&features, label) + negated <= config.margin.into() {
                for feature in features {
                    self.gain(feature, label, 1, config.weight_bits);
                    self.gain(feature, rival, -1, config.weight_bits);
                }
            }
        }
        Some(Classified { class: class as u16, score: -negated as i32 })
    }
}
