//! Legal configs, so small that the pool fills and sequences are learned within a few steps.

use htm_config::VERSION;
use htm_config::cla::*;
use rand::Rng;
use rand::seq::index::sample;

use crate::random::Draw;

pub(crate) fn config(random: &mut impl Rng) -> ClaConfig {
    let mut fields: Vec<_> = (0..random.mostly(1..=3, 7)).map(|_| field(random)).collect();
    if random.one_in(2) {
        fields[0] = field_of(random, FieldKind::Scalar);
    }
    let watches_a_scalar = fields[0].kind == FieldKind::Scalar;
    let predicts = watches_a_scalar && !random.one_in(4);
    let predictor = predicts.then(|| predictor(random, &mut fields));
    let synapses = fields.iter().map(Field::input_bits).sum::<usize>().div_ceil(2);
    let pooler = pooler(random, synapses);
    let mut config = ClaConfig {
        version: VERSION,
        name: "random".to_owned(),
        description: String::new(),
        seed: random.edgy(0..=(1 << 30) - 1),
        bus: Bus {
            input_bytes_per_beat: 2 * random.mostly(1..=4, 32),
            result_bytes_per_beat: 2 * random.mostly(1..=5, 32),
        },
        fields,
        layers: vec![Layer { inputs: None, pooler, memory: memory(random, pooler.active) }],
        anomaly: Anomaly {
            smoothing_shift: random.mostly(0..=4, 10),
            alarm_level: random.mostly(1..=16, 64),
            alarm_level_alone: random.mostly(1..=16, 64),
            range_rule: watches_a_scalar && !random.one_in(3),
            range_divisor: random.edgy(1..=255),
            hold_off: random.mostly(0..=4, 65535),
        },
        predictor,
        classifier: random.one_in(2).then(|| classifier(random)),
        gate: None,
    };
    super::region::extend(random, &mut config);
    config
}

fn field(random: &mut impl Rng) -> Field {
    use FieldKind::*;
    let cyclic = random.pick(&[Cyclic, TimeOfDay, Weekday, TimeOfWeek]);
    let kind = random.pick(&[Scalar, cyclic, Category, Bits]);
    field_of(random, kind)
}

fn field_of(random: &mut impl Rng, kind: FieldKind) -> Field {
    let range = (kind == FieldKind::Cyclic).then(|| [0.into(), 360.into()]);
    let mut field =
        Field { kind, column: None, range, buckets: 1, width: 1, delays: vec![0], weight_shift: 0 };
    let (buckets, width): (usize, usize) = (random.mostly(1..=18, 70), random.mostly(1..=5, 20));
    (field.buckets, field.width) = match field.encoder() {
        Encoder::Scalar => (buckets, width),
        Encoder::Cyclic => (buckets, width.min(buckets)),
        Encoder::Category => (buckets.div_ceil(3), width.div_ceil(2)),
        Encoder::Raw => return Field { buckets: random.mostly(1..=34, 130), ..field },
    };
    if random.one_in(2) {
        let (taps, longest) = (random.mostly(1..=2, 4), random.mostly(3..=5, 33));
        field.delays = sample(random, longest + 1, taps).into_vec();
    }
    field
}

pub(super) fn pooler(random: &mut impl Rng, synapses: usize) -> Pooler {
    let columns = if random.one_in(6) { random.edgy(1..=5) } else { random.mostly(6..=33, 130) };
    let local = random.one_in(3).then(|| {
        let radius = random.mostly(1..=4, 64);
        Local { radius, winners: random.mostly(1..=radius.min(3), 2 * radius) }
    });
    let boost = random.one_in(3).then(|| Boost {
        period: random.mostly(1..=12, 32768),
        min_duty: random.mostly(1..=5, 255),
        strength: random.edgy(1..=16),
    });
    Pooler {
        columns,
        active: random.mostly(1..=columns.min(6), columns.min(33)),
        min_overlap: random.mostly(1..=synapses.min(2), synapses),
        learning: !random.one_in(4),
        increment: random.mostly(0..=4, 15),
        decrement: random.mostly(0..=2, 15),
        raise_shift: random.mostly(0..=2, 15),
        lower_shift: random.mostly(0..=4, 15),
        local,
        boost,
        assist: 0,
        persistence: 0,
        reconstruct: random.one_in(3),
        parallel_columns: random.mostly(1..=columns.min(5), columns.min(16)),
    }
}

pub(super) fn memory(random: &mut impl Rng, active: usize) -> Memory {
    let (segments, synapses) = (random.mostly(1..=33, 130), random.mostly(1..=7, 33));
    let growth = random.edgy(1..=synapses);
    let activation = random.mostly(1..=growth.min(active), synapses);
    let initial: u8 = random.edgy(1..=15);
    Memory {
        cells: 1 << random.mostly(0..=3, 5),
        segments,
        synapses,
        growth,
        activation,
        matching: random.edgy(1..=activation),
        learning: !random.one_in(12),
        initial,
        connected: random.mostly(1..=(initial + 2).min(15), 15),
        increment: random.mostly(1..=4, 15) - u8::from(random.one_in(12)),
        decrement: random.mostly(0..=3, 15),
        punishment: random.mostly(0..=3, 15),
        protect: random.one_in(2),
        parallel_segments: random.mostly(1..=segments.min(5), segments.min(16)),
    }
}

/// Gives the fields their weights too.
fn predictor(random: &mut impl Rng, fields: &mut [Field]) -> Predictor {
    for field in fields.iter_mut().filter(|field| field.encoder() != Encoder::Raw) {
        field.weight_shift = if random.one_in(2) { shift(random) } else { 0 };
    }
    let (count, longest) = (random.mostly(1..=2, 8), random.mostly(1..=4, 17));
    let horizons = sample(random, longest.max(count), count).into_iter().map(|h| h + 1).collect();
    let (cell_shift, column_shift) = (shift(random), shift(random));
    let learns = cell_shift > 0 || fields.iter().any(|field| field.weight_shift > 0);
    Predictor {
        layer: 0,
        horizons,
        weight_bits: random.edgy(4..=24),
        fraction_bits: random.edgy(0..=8),
        error_limit: random.edgy(1..=65535),
        column_shift: column_shift.max((!learns).into()),
        cell_shift,
    }
}

fn shift(random: &mut impl Rng) -> u32 {
    if random.one_in(5) { 0 } else { random.edgy(1..=16) }
}

fn classifier(random: &mut impl Rng) -> Classifier {
    Classifier {
        layer: 0,
        classes: random.mostly(2..=6, 40),
        horizon: if random.one_in(2) { 0 } else { random.mostly(1..=3, 17) },
        cells: random.random(),
        weight_bits: random.mostly(2..=6, 16),
        margin: random.mostly(0..=12, 65535),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_draw_is_legal() {
        for seed in 0..300 {
            crate::regress::random_cla_config(seed).validate().unwrap();
        }
    }
}
