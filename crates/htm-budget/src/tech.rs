//! Tech files: what `calibrate` measured of a cell library or an FPGA family.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::liberty::SramMacro;
use crate::logic::{Fabric, Part, PerPart};
use crate::packing::FpgaFamily;

/// The newest tech format that this build reads, and the one it writes.
pub const TECH_VERSION: u64 = 1;
/// What every tech file starts with.
pub const TECH_MARK: &str = "{\n  \"htmgen_tech\": ";
/// The tech that an estimate uses unless told otherwise.
pub const DEFAULT_TECH: &str = "sg13g2";

const MAX_FILE_BYTES: u64 = 16 << 20;
const SHIPPED: [(&str, &str); 4] = [
    ("sg13g2", include_str!("../tech/sg13g2.json")),
    ("sky130hd", include_str!("../tech/sky130hd.json")),
    ("ice40", include_str!("../tech/ice40.json")),
    ("ecp5", include_str!("../tech/ecp5.json")),
];

/// The prices of one technology.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tech {
    /// The format's version.
    #[serde(rename = "htmgen_tech")]
    pub version: u64,
    /// The library's name, or the FPGA family's.
    pub name: String,
    /// The Yosys that mapped the primitives.
    pub made_with: String,
    /// The root mean square of the primitives' relative errors at these prices.
    pub primitive_error: f64,
    /// What each part costs, in um2 or in LUTs.
    pub prices: PerPart,
    /// What else is known of it.
    pub target: Target,
}

/// A cell library or an FPGA family.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Standard cells.
    Cells(Cells),
    /// An FPGA family.
    Fpga(FpgaFamily),
}

/// A cell library's figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cells {
    /// The area of its smallest flip-flop, by which macros are chosen.
    pub flip_flop_um2: f64,
    /// Its energy figures, unless it states no supply voltage.
    pub power: Option<Power>,
    /// Its SRAM macros.
    pub macros: Vec<SramMacro>,
}

/// Energy inside the cells and on their input pins. Wires are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Power {
    /// One square micrometre of gates, each changing its output once.
    pub gate_toggle_pj_per_um2: f64,
    /// The leakage of one square micrometre of gates.
    pub gate_leakage_nw_per_um2: f64,
    /// One clock cycle of a flip-flop.
    pub flip_flop_clock_pj: f64,
    /// One change of a flip-flop's value.
    pub flip_flop_toggle_pj: f64,
    /// A flip-flop's leakage.
    pub flip_flop_leakage_nw: f64,
}

impl Tech {
    /// The names of the built-in techs.
    pub fn shipped_names() -> [&'static str; 4] {
        SHIPPED.map(|(name, _)| name)
    }

    /// A built-in tech or, failing that, a file from `htmgen calibrate`.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Tech> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some((_, text)) = SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name))
        {
            return Tech::from_json(text);
        }
        ensure!(
            path.exists(),
            "{name:?} is neither a built-in tech nor a file; the built-in ones are {}",
            Tech::shipped_names().join(", ")
        );
        let load = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
            Tech::from_json(&String::from_utf8_lossy(&bytes))
        };
        load().with_context(|| format!("tech file {name}"))
    }

    /// Reads and checks a tech file's text.
    pub fn from_json(text: &str) -> Result<Tech> {
        const ADVICE: &str =
            "it is not a tech file; `htmgen calibrate` makes one from a Liberty file";
        let value: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).context(ADVICE)?;
        let version = value["htmgen_tech"].as_u64().context(ADVICE)?;
        ensure!(version <= TECH_VERSION, "its version, {version}, needs a newer htmgen");
        check_figures("", &value)?;
        let tech: Tech = serde_json::from_value(value)?;
        tech.check()?;
        Ok(tech)
    }

    /// The file's text.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a tech is plain data") + "\n"
    }

    /// What its logic is made of.
    pub fn fabric(&self) -> Fabric {
        match self.target {
            Target::Cells(_) => Fabric::Cells,
            Target::Fpga(family) => Fabric::Luts(family),
        }
    }

    fn check(&self) -> Result<()> {
        // A missing price would count as 0, and the estimate would be silently low.
        for part in Part::priced_in(self.fabric()) {
            let name = serde_json::to_string(&part)?.replace('"', "`");
            ensure!(self.prices.contains_key(&part), "it has no price for {name}; calibrate again");
        }
        let Target::Cells(cells) = &self.target else { return Ok(()) };
        for SramMacro { name, words, bits, mask_bits, .. } in &cells.macros {
            ensure!(words.is_power_of_two(), "the words of macro {name} must be a power of two");
            ensure!((1..=*bits).contains(mask_bits), "macro {name} needs 1 to `bits` mask bits");
        }
        Ok(())
    }
}

/// No figure in a tech file is negative or absurd.
fn check_figures(key: &str, value: &Value) -> Result<()> {
    const LARGEST: f64 = 1e12;
    match value {
        Value::Object(keys) => keys.iter().try_for_each(|(key, value)| check_figures(key, value)),
        Value::Array(items) => items.iter().try_for_each(|item| check_figures(key, item)),
        _ => {
            let is_sound = value.as_f64().is_none_or(|figure| (0.0..=LARGEST).contains(&figure));
            ensure!(is_sound, "`{key}` is {value}, but must be from 0 to {LARGEST:e}");
            Ok(())
        }
    }
}
