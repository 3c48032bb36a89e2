//! The testbench's vector file: packets, the results that they must give, and learned state.

use serde_json::{Value, json};

use crate::state::{self, Image};

#[derive(Default)]
pub(crate) struct Vectors {
    pub text: String,
    words: Vec<u32>,
    /// How many of the words are read from the model's own images, which follow this file's.
    words_elsewhere: usize,
}

impl Vectors {
    /// Where the next word will be.
    pub fn end(&self) -> usize {
        self.words.len()
    }

    /// Adds packets, each under `title` and its number, and gives where they start.
    pub fn add_packets(
        &mut self,
        title: &str,
        packets: impl IntoIterator<Item = impl AsRef<[u8]>>,
        beat_bytes: usize,
    ) -> usize {
        let (start, words_per_beat) = (self.end(), beat_bytes.div_ceil(4));
        for (number, packet) in packets.into_iter().enumerate() {
            let words = beats(packet.as_ref(), beat_bytes);
            let per_line = words_per_beat * (8 / words_per_beat).max(1);
            self.text += &state::hex(&format!("{title} {number}"), &words, per_line);
            self.words.extend(words);
        }
        start
    }

    /// Adds a table, of which at most `most_words` cross the bus. One that has a `file` of its
    /// own must come after all that has none.
    pub fn add_table(&mut self, image: &Image, most_words: usize, file: Option<String>) -> Value {
        let most = most_words - most_words % image.layout.words_per_row();
        match file {
            Some(_) => self.words_elsewhere += image.words.len(),
            None => self.text += &image.to_hex(),
        }
        let at = self.end();
        self.words.extend(&image.words);
        json!({
            "id": image.layout.id,
            "name": image.layout.name,
            "at": at,
            "words": image.words.len(),
            "moved": image.words.len().min(most),
            "file": file,
        })
    }

    /// Adds to `facts` what the testbench needs to read the file and check it.
    pub fn describe(&self, facts: &mut Value) {
        facts["file_words"] = (self.end() - self.words_elsewhere).into();
        facts["words"] = self.end().into();
        facts["checksum"] = state::checksum(&self.words).into();
    }
}

/// Cuts bytes into beats, and fills each beat with zeros to whole words.
fn beats(bytes: &[u8], beat_bytes: usize) -> Vec<u32> {
    let mut words = Vec::new();
    for beat in bytes.chunks(beat_bytes) {
        let mut beat = beat.to_vec();
        beat.resize(beat_bytes.next_multiple_of(4), 0);
        words.extend(beat.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    }
    words
}
