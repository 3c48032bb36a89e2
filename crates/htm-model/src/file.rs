//! The model file: a config, how its data was read, and tables of learned state.
//!
//! The container knows no table by name, so it serves every family. `docs/zeta.md` has the layout.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use htm_config::Config;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use whole_file::{Kind, OutputFile};

use crate::{ClaModel, Table, ZetaModel};

const KIND: Kind = Kind { name: "an htmgen model", mark: "HTMGENMD" };
const MAGIC: &[u8] = KIND.mark.as_bytes();
const VERSION: u32 = 1;
const CHECKSUM_BYTES: usize = 32;
/// The largest legal config fits, with every memory full.
const MAX_BYTES: usize = 256 << 20;
const MAX_HEADER_BYTES: usize = 4 << 20;

/// A trained core, as saved.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    /// The core that was trained.
    pub config: Config,
    /// The names of the classes in the training data, which may be fewer than the config's.
    pub class_names: Vec<String>,
    /// The values of the training data that were scaled to pixels 0 and 255, if it was scaled.
    pub pixel_range: Option<(f64, f64)>,
    /// The mean pixel of the training images, by which their negatives are recognised.
    pub mean_pixel: Option<u8>,
    /// What the host of a streaming core remembers: ranges, categories and its place in the series.
    pub stream: Option<serde_json::Value>,
    /// The learned state.
    pub tables: Vec<Table>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    config: serde_json::Value,
    class_names: Vec<String>,
    pixel_range: Option<(f64, f64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mean_pixel: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stream: Option<serde_json::Value>,
    tables: Vec<Shape>,
}

#[derive(Serialize, Deserialize)]
struct Shape {
    name: String,
    fields: usize,
    rows: usize,
}

impl ModelFile {
    /// Reads a file, and checks that its tables fit its config.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC {
                (&mut file).take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
            }
            Self::from_bytes(&bytes)
        };
        read().with_context(|| format!("cannot load the model {}", path.display()))
    }

    /// Writes the file whole or not at all. It replaces only another model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let bytes = self.to_bytes().with_context(|| format!("cannot write {}", path.display()))?;
        OutputFile::claim(path, KIND)?.write(&bytes[..])
    }

    /// Fails if [`Self::save`] would refuse this path, so a caller can ask before it trains.
    pub fn check_destination(path: &Path) -> Result<()> {
        OutputFile::claim(path, KIND).map(drop)
    }

    /// The image classifier that the file holds.
    pub fn zeta(&self) -> Result<ZetaModel> {
        let config = self.config.zeta()?;
        ZetaModel::from_tables(config, &self.tables)
    }

    /// The streaming core that the file holds.
    pub fn cla(&self) -> Result<ClaModel> {
        ClaModel::from_tables(self.config.cla()?, &self.tables)
    }

    /// The content of the file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.check()?;
        let shape = |table: &Table| Shape {
            name: table.name.clone(),
            fields: table.fields,
            rows: table.values.len() / table.fields,
        };
        let header = serde_json::to_vec(&Header {
            config: self.config.to_value(),
            class_names: self.class_names.clone(),
            pixel_range: self.pixel_range,
            mean_pixel: self.mean_pixel,
            stream: self.stream.clone(),
            tables: self.tables.iter().map(shape).collect(),
        })?;
        ensure!(
            header.len() <= MAX_HEADER_BYTES,
            "the config and class names exceed {MAX_HEADER_BYTES} bytes"
        );
        let mut bytes = MAGIC.to_vec();
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend((header.len() as u32).to_le_bytes());
        bytes.extend(header);
        for table in &self.tables {
            bytes.extend(table.values.iter().flat_map(|value| value.to_le_bytes()));
        }
        bytes.extend(Sha256::digest(&bytes));
        Ok(bytes)
    }

    /// Parses the content of a file. No size that it states is allocated unless its bytes exist.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        const DAMAGED: &str = "the file is damaged or cut short; copy it again, or train again";
        let mut rest = bytes
            .strip_prefix(MAGIC)
            .context("it is not an htmgen model; `htmgen train --out` writes one")?;
        ensure!(bytes.len() <= MAX_BYTES, "it is larger than any model ({MAX_BYTES} bytes)");
        let version = take_u32(&mut rest).context(DAMAGED)?;
        ensure!(
            version <= VERSION,
            "it has format version {version}, and this htmgen reads up to {VERSION}; update htmgen"
        );
        let (content, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>().context(DAMAGED)?;
        ensure!(Sha256::digest(content)[..] == checksum[..], DAMAGED);

        let header_bytes = take_u32(&mut rest).context(DAMAGED)? as usize;
        ensure!(header_bytes <= MAX_HEADER_BYTES, DAMAGED);
        let header = rest.split_off(..header_bytes).context(DAMAGED)?;
        let header: Header = serde_json::from_slice(header).context(DAMAGED)?;
        let config = Config::from_value(header.config).context("its config is not legal")?;
        let tables = header.tables.into_iter().map(|shape| take_table(&mut rest, shape));
        let tables = tables.collect::<Option<_>>().context(DAMAGED)?;
        ensure!(rest.len() == CHECKSUM_BYTES, DAMAGED);

        let Header { class_names, pixel_range, mean_pixel, stream, .. } = header;
        let file = Self { config, class_names, pixel_range, mean_pixel, stream, tables };
        file.check()?;
        Ok(file)
    }

    fn check(&self) -> Result<()> {
        let classes = match self.config {
            Config::Zeta(_) => self.zeta()?.config().classes,
            Config::Cla(_) => self.cla()?.config().classifier.map_or(0, |it| it.classes),
        };
        let names = self.class_names.len();
        ensure!(names <= classes, "there are {names} class names for {classes} classes");
        if let Some((low, high)) = self.pixel_range {
            ensure!(low.is_finite() && high.is_finite(), "{low} to {high} is not a pixel range");
        }
        Ok(())
    }
}

fn take_u32(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?))
}

fn take_table(bytes: &mut &[u8], shape: Shape) -> Option<Table> {
    let length = shape.rows.checked_mul(shape.fields)?.checked_mul(4)?;
    let words = bytes.split_off(..length)?.as_chunks().0;
    Some(Table::new(&shape.name, shape.fields, words.iter().copied().map(i32::from_le_bytes)))
}
