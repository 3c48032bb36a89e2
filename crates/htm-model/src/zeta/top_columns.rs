//! The top node's columns: stored patterns of winning groups, and how well an image fits each.

use fearless_simd::dispatch;
use htm_config::ZetaConfig;

use super::group_columns::GroupColumns;

/// One octave of activations, in quarters.
const OCTAVE: [u8; 4] = [255, 214, 180, 152];
/// The energy steps after which an activation is 0.
const STEPS: usize = OCTAVE.len() * u8::BITS as usize;

/// The top columns.
#[derive(Clone, Debug)]
pub struct TopColumns {
    pub(super) groups: GroupColumns,
    /// Indexed by energy above the least; the last entry is 0.
    activation_of: Vec<u8>,
}

impl TopColumns {
    /// An empty memory.
    pub fn new(config: &ZetaConfig) -> Self {
        let activations = (0..STEPS).map(|u| OCTAVE[u % 4] >> (u / 4));
        let step = config.top.energy_step as usize;
        Self {
            groups: GroupColumns::new(config.windows(), config.last_level()),
            activation_of: activations.flat_map(|y| vec![y; step]).chain([0]).collect(),
        }
    }

    /// The columns in use.
    pub fn count(&self) -> usize {
        self.groups.count()
    }

    /// Appends a column: the winning group of each window.
    pub fn push(&mut self, winners: &[u8]) {
        self.groups.push(winners);
    }

    /// The groups stored in one column.
    pub fn column(&self, column: usize) -> impl Iterator<Item = u8> {
        self.groups.column(column)
    }

    /// For each column, the summed cost of its groups. `costs` come window after window.
    pub fn energies(&self, costs: &[u8]) -> Vec<u32> {
        self.groups.energies(costs)
    }

    /// For each column, 255 at the least energy, halving with every four energy steps above it.
    pub fn activations(&self, energies: &[u32]) -> Vec<u8> {
        let silent = self.activation_of.len() - 1;
        let least = dispatch!(fearless_simd::Level::new(), _simd => {
            energies.iter().copied().fold(u32::MAX, u32::min)
        });
        let table = &self.activation_of[..=silent];
        energies.iter().map(move |energy| table[silent.min((energy - least) as usize)]).collect()
    }
}
