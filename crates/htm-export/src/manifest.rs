//! The record of which files in a folder htmgen wrote, and with what content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    htmgen_manifest: u32,
    /// While a run is under way, a file has its old hash and its new one.
    sha256: BTreeMap<String, BTreeSet<String>>,
}

impl Manifest {
    pub fn empty() -> Manifest {
        Manifest { htmgen_manifest: VERSION, sha256: BTreeMap::new() }
    }

    pub fn parse(bytes: &[u8]) -> Result<Manifest> {
        let manifest: Manifest = serde_json::from_slice(bytes)?;
        ensure!(manifest.htmgen_manifest <= VERSION, "a newer htmgen wrote it");
        for path in manifest.paths() {
            let inside = Path::new(path).components().all(|c| matches!(c, Component::Normal(_)));
            ensure!(inside, "it lists {path:?}, which is outside the folder");
        }
        Ok(manifest)
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn add(&mut self, path: &str, content: &[u8]) {
        self.sha256.entry(path.to_owned()).or_default().insert(hash(content));
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.sha256.keys().map(String::as_str)
    }

    pub fn lists(&self, path: &str) -> bool {
        self.sha256.contains_key(path)
    }

    /// Whether htmgen wrote exactly this.
    pub fn vouches_for(&self, path: &str, content: &[u8]) -> bool {
        self.sha256.get(path).is_some_and(|hashes| hashes.contains(&hash(content)))
    }
}

fn hash(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}
