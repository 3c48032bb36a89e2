//! The packet that a step gives.

use anyhow::{Result, ensure};
use bitvec::prelude::*;
use htm_blocks::cla::packets::*;
use htm_config::ClaConfig;
use htm_config::cla::Layer;
use htm_model::cla::{ActiveColumn, Classified};

use crate::{Bits, Output, bits_of, word};

/// The values of [`STATE`].
const BURST: u32 = 1;
const PREDICTED: u32 = 2;

/// The whole beats that a core gives for `output`, or with `None` for a malformed step.
pub fn result_packet(config: &ClaConfig, output: Option<&Output>) -> Vec<u8> {
    let layout = ResultLayout::new(config);
    let mut packet = Bits::repeat(false, 8 * layout.beats * config.bus.result_bytes_per_beat);
    let Some(output) = output else {
        packet[word(0)].store_le(MALFORMED.mask());
        return packet.into_vec();
    };
    let flags = OUT_OF_RANGE.put(output.out_of_range.into())
        | ALARM.put(output.alarm.into())
        | GATED.put((output.gated && config.gate.is_some()).into());
    packet[word(0)].store_le(LEVEL.put(output.level.into()) | flags);
    let counts = ACTIVE.put(output.active() as u32) | BURSTING.put(output.bursting() as u32);
    packet[word(layout.counts)].store_le(counts);
    for (at, &prediction) in layout.predictions.zip(&output.predictions) {
        packet[word(at)].store_le(prediction);
    }
    if let Some(Classified { class, score }) = output.class.filter(|_| !layout.class.is_empty()) {
        packet[bits_of(&layout.class)].store_le(class);
        packet[bits_of(&layout.score)].store_le(score);
    }
    for (at, &bit) in bits_of(&layout.reconstruction).zip(&output.reconstruction) {
        packet.set(at, bit);
    }
    for (words, columns) in [&layout.ranks].into_iter().chain(&layout.upper).zip(layers(output)) {
        for (rank, active) in packet[bits_of(words)].chunks_mut(32).zip(columns) {
            let state = STATE.put(if active.bursting { BURST } else { PREDICTED });
            rank.store_le(
                COLUMN.put(active.column.into()) | WINNER.put(active.winner.into()) | state,
            );
        }
    }
    packet.into_vec()
}

/// The active columns of each layer.
fn layers(output: &Output) -> impl Iterator<Item = &Vec<ActiveColumn>> {
    [&output.columns].into_iter().chain(&output.upper)
}

/// What a result says; `None` if the step was malformed. It fails on any packet that a sound core
/// cannot give, such as one whose spare bits are set or whose counts disagree with its ranks.
pub fn read_result(config: &ClaConfig, bytes: &[u8]) -> Result<Option<Output>> {
    let layout = ResultLayout::new(config);
    let length = layout.beats * config.bus.result_bytes_per_beat;
    ensure!(bytes.len() == length, "a result packet has {} bytes, not {length}", bytes.len());
    let packet = bytes.view_bits::<Lsb0>();
    let header: u32 = packet[word(0)].load_le();
    let active = |rank| ActiveColumn {
        column: COLUMN.get(rank) as u16,
        winner: WINNER.get(rank) as u8,
        bursting: STATE.get(rank) == BURST,
    };
    let columns = |words| {
        let ranks = packet[bits_of(words)].chunks(32).map(|rank| rank.load_le::<u32>());
        ranks.take_while(|&rank| STATE.get(rank) != 0).map(active).collect()
    };
    let rebuilt = packet[bits_of(&layout.reconstruction)].iter().by_vals();
    let output = (MALFORMED.get(header) == 0).then(|| Output {
        upper: layout.upper.iter().map(columns).collect(),
        gated: GATED.get(header) == 1,
        columns: columns(&layout.ranks),
        level: LEVEL.get(header) as u8,
        out_of_range: OUT_OF_RANGE.get(header) == 1,
        alarm: ALARM.get(header) == 1,
        predictions: layout.predictions.map(|at| packet[word(at)].load_le()).collect(),
        class: config.classifier.map(|_| Classified {
            class: packet[bits_of(&layout.class)].load_le(),
            score: packet[bits_of(&layout.score)].load_le(),
        }),
        reconstruction: rebuilt.take(config.input_bits()).collect(),
    });

    let sound = result_packet(config, output.as_ref());
    for at in 0..length / 2 {
        let [found, sound] = [packet, sound.view_bits()].map(|it| it[word(at)].load_le::<u16>());
        ensure!(
            found == sound,
            "word {at} of a result packet is {found:#06x}, where the others imply {sound:#06x}"
        );
    }
    let exist = |(columns, layer): (&Vec<ActiveColumn>, &Layer)| {
        columns.iter().all(|active| {
            usize::from(active.column) < layer.pooler.columns
                && usize::from(active.winner) < layer.memory.cells
        })
    };
    let in_range = output.as_ref().is_none_or(|output| {
        let class = output.class.zip(config.classifier);
        layers(output).zip(&config.layers).all(exist)
            && class
                .is_none_or(|(answer, classifier)| usize::from(answer.class) < classifier.classes)
    });
    ensure!(in_range, "a result packet names a column, cell or class that the core lacks");
    Ok(output)
}

#[cfg(test)]
mod tests {
    use htm_config::Config;
    use htm_model::ClaModel;

    use super::*;
    use crate::Input;

    #[test]
    fn no_flipped_bit_of_a_result_goes_unseen() -> Result<()> {
        let classifier =
            r#"classifier={"classes":3,"horizon":0,"cells":true,"weight_bits":4,"margin":1}"#;
        let changes =
            ["layers.0.pooler.reconstruct=true", "bus.result_bytes_per_beat=14", classifier];
        let mut config = Config::load("cla-small", &changes.map(String::from))?.cla()?.clone();
        let mut upper = Layer { inputs: Some(config.layers[0].sources()), ..config.layers[0] };
        upper.pooler.reconstruct = false;
        config.layers.push(upper);
        let mut output = ClaModel::new(&config)?.step(&Input::words(&[9, 40_000]))?.clone();
        output.class = Some(Classified { class: 2, score: -70_000 });
        output.columns.pop();
        for output in [Some(output), None] {
            let packet = result_packet(&config, output.as_ref());
            assert_eq!(read_result(&config, &packet)?, output);
            assert!(read_result(&config, &packet[1..]).is_err());
            for bit in 0..8 * packet.len() {
                let mut flipped = packet.clone();
                flipped[bit / 8] ^= 1 << (bit % 8);
                assert_ne!(read_result(&config, &flipped).ok(), Some(output.clone()), "bit {bit}");
            }
        }
        Ok(())
    }
}
