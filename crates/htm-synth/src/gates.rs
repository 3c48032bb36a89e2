//! A netlist as Yosys's `write_json` gives it.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub(crate) struct GateDesign {
    pub modules: BTreeMap<String, GateModule>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct GateModule {
    pub ports: BTreeMap<String, GatePort>,
    pub cells: BTreeMap<String, GateCell>,
    netnames: BTreeMap<String, NetName>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct GatePort {
    direction: String,
    pub bits: Vec<Bit>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct GateCell {
    #[serde(rename = "type")]
    pub kind: String,
    /// The bits on each pin, lowest first.
    pub connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Debug, Deserialize)]
struct NetName {
    hide_name: u8,
    bits: Vec<Bit>,
}

/// A net's number in its module. Yosys numbers from 2, which leaves 0 and 1 for the constants.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "WrittenBit")]
pub(crate) struct Bit(pub u32);

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenBit {
    Net(u32),
    Constant(char),
}

impl From<WrittenBit> for Bit {
    fn from(bit: WrittenBit) -> Bit {
        match bit {
            WrittenBit::Net(number) => Bit(number),
            WrittenBit::Constant(level) => Bit((level == '1').into()),
        }
    }
}

impl GatePort {
    pub fn is_input(&self) -> bool {
        self.direction == "input"
    }
}

impl GateModule {
    /// The designer's name for each net that kept one. Of several, a register's is best.
    pub fn net_names(&self) -> HashMap<Bit, String> {
        let mut named: Vec<_> = self.netnames.iter().filter(|(_, n)| n.hide_name == 0).collect();
        named.sort_by_key(|(name, _)| {
            (name.ends_with("_q") || name.contains("rows["), !self.ports.contains_key(*name))
        });
        let mut names = HashMap::new();
        for (name, NetName { bits, .. }) in named {
            for (index, &bit) in bits.iter().enumerate() {
                let is_vector = bits.len() > 1;
                names
                    .insert(bit, if is_vector { format!("{name}[{index}]") } else { name.clone() });
            }
        }
        names
    }
}
