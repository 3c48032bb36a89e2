//! `docs/zeta.md` restated as scalar loops over 64-bit integers. It shares no code with the model.

mod node;
mod top;

use htm_config::{Filter, Scan, ZetaConfig};

use node::{Belief, Node, Window};
use top::Top;

type Move = (i64, i64);

pub struct Plain {
    config: ZetaConfig,
    levels: Vec<Vec<Node>>,
    top: Top,
}

/// The first of `candidates` with the greatest merit.
pub fn best(
    candidates: impl Iterator<Item = usize>,
    merit: impl Fn(usize) -> i64,
) -> Option<usize> {
    candidates.reduce(|best, next| if merit(next) > merit(best) { next } else { best })
}

fn horizontal_zigzag(reach: usize) -> Vec<Move> {
    let (reach, mut moves) = (reach as i64, vec![]);
    let mut row: Vec<_> = (-reach..=reach).collect();
    for down in -reach..=reach {
        moves.extend(row.iter().map(|&right| (down, right)));
        row.reverse();
    }
    moves
}

impl Plain {
    pub fn trained(config: &ZetaConfig, images: &[Vec<u8>], labels: &[usize]) -> Self {
        let mut plain = Self { config: config.clone(), levels: vec![], top: Top::new(config) };
        for (index, level) in config.levels.iter().enumerate() {
            let windows = plain.windows(index, &images[0], (0, 0)).concat().len();
            let mut nodes = Node::all(level, index == 0, windows);
            let first = images.iter().take(level.training_images);
            first.clone().for_each(|image| plain.learn_columns(index, &mut nodes, image));
            first.for_each(|image| plain.learn_tam(index, &mut nodes, image));
            nodes.iter_mut().for_each(Node::group);
            plain.levels.push(nodes);
        }
        for epoch in 0..config.top.epochs {
            let moves =
                config.top.translate && config.top.epochs - epoch > config.top.unmoved_epochs;
            for (pattern, (image, &label)) in images.iter().zip(labels).enumerate() {
                let turn = if moves { (pattern + epoch) % 5 } else { 0 };
                let moved = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)][turn];
                let beliefs = plain.beliefs(plain.levels.len() - 1, image, moved).concat();
                plain.top.learn(&beliefs, label, epoch);
            }
        }
        plain
    }

    pub fn scores(&self, image: &[u8]) -> Vec<i64> {
        self.top.scores(&self.beliefs(self.levels.len() - 1, image, (0, 0)).concat())
    }

    pub fn tables(&self) -> Vec<Vec<i64>> {
        self.levels.iter().flatten().flat_map(Node::tables).chain(self.top.tables()).collect()
    }

    fn window(&self, image: &[u8], top: i64, left: i64) -> Vec<i64> {
        let (width, height) = (self.config.image.width as i64, self.config.image.height as i64);
        let pixel = |y: i64, x: i64| match (top + y, left + x) {
            (y, x) if y < 0 || x < 0 || y >= height || x >= width => 0,
            (y, x) => {
                i64::from(image[(y * width + x) as usize]) >> (8 - self.config.image.pixel_bits)
            }
        };
        let size = self.config.levels[0].window.size as i64;
        let square = |low, high| (low..high).flat_map(move |y| (low..high).map(move |x| (y, x)));
        if self.config.levels[0].filter == Filter::None {
            return square(0, size).map(|(y, x)| pixel(y, x)).collect();
        }
        let down = |y, x| pixel(y - 1, x) + 2 * pixel(y, x) + pixel(y + 1, x);
        let across = |y, x| pixel(y, x - 1) + 2 * pixel(y, x) + pixel(y, x + 1);
        let gx = square(1, size - 1).map(|(y, x)| (down(y, x + 1) - down(y, x - 1)) / 4);
        let gy = square(1, size - 1).map(|(y, x)| (across(y + 1, x) - across(y - 1, x)) / 4);
        gx.chain(gy).collect()
    }

    /// Rows of the first level's windows.
    fn patches(&self, image: &[u8], stride: usize, (dy, dx): Move) -> Vec<Vec<Window>> {
        let window = self.config.levels[0].window;
        let (pad, size) = (window.pad as i64, window.size as i64);
        let origins = |extent: usize| (-pad..=extent as i64 + pad - size).step_by(stride);
        let patch = |y, x| Window::Elements(self.window(image, y + dy, x + dx));
        let row = |y| origins(self.config.image.width).map(|x| patch(y, x)).collect();
        origins(self.config.image.height).map(row).collect()
    }

    /// Rows of any level's windows.
    fn windows(&self, level: usize, image: &[u8], moved: Move) -> Vec<Vec<Window>> {
        let window = self.config.levels[level].window;
        if level == 0 {
            return self.patches(image, window.stride, moved);
        }
        let row = |rows: &[Vec<Belief>]| {
            let children =
                |x| rows.iter().flat_map(|row| &row[x..x + window.size]).cloned().collect();
            let origins = (0..=rows[0].len() - window.size).step_by(window.stride);
            origins.map(|x| Window::Children(children(x))).collect()
        };
        let below = self.beliefs(level - 1, image, moved);
        below.windows(window.size).step_by(window.stride).map(row).collect()
    }

    fn beliefs(&self, level: usize, image: &[u8], moved: Move) -> Vec<Vec<Belief>> {
        let mut nodes = self.levels[level].iter().cycle();
        let mut belief = |x: &Window| nodes.next().unwrap().belief(x, self.config.normalizer.bits);
        let rows = self.windows(level, image, moved);
        rows.iter().map(|row| row.iter().map(&mut belief).collect()).collect()
    }

    fn learn_columns(&self, level: usize, nodes: &mut [Node], image: &[u8]) {
        let config = &self.config.levels[level];
        if config.scan == Scan::Raster {
            return self
                .patches(image, 1, (0, 0))
                .concat()
                .iter()
                .for_each(|x| nodes[0].learn_column(x));
        }
        for moved in horizontal_zigzag(config.scan_reach) {
            for (p, x) in self.windows(level, image, moved).concat().iter().enumerate() {
                nodes[p % nodes.len()].learn_column(x);
            }
        }
    }

    fn learn_tam(&self, level: usize, nodes: &mut [Node], image: &[u8]) {
        let config = &self.config.levels[level];
        if config.scan == Scan::Raster {
            let row =
                |row: Vec<Window>| row.iter().map(|x| nodes[0].winner(x).unwrap().0).collect();
            let winners: Vec<Vec<usize>> =
                self.patches(image, 1, (0, 0)).into_iter().map(row).collect();
            for (y, row) in winners.iter().enumerate() {
                for (x, &k) in row.iter().enumerate() {
                    nodes[0].count(k, |lag| {
                        let left = (x >= lag).then(|| row[x - lag]);
                        left.into_iter().chain((y >= lag).then(|| winners[y - lag][x])).collect()
                    });
                }
            }
            return;
        }
        let horizontal = horizontal_zigzag(config.scan_reach);
        let vertical = horizontal.iter().map(|&(down, right)| (right, down)).collect();
        for zigzag in [horizontal, vertical] {
            let mut past: Vec<Vec<usize>> = vec![];
            for moved in zigzag {
                let mut now = vec![];
                for (p, x) in self.windows(level, image, moved).concat().iter().enumerate() {
                    let node = &mut nodes[p % nodes.len()];
                    now.push(node.winner(x).unwrap().0);
                    node.count(now[p], |lag| {
                        past.get(lag - 1).map(|then| then[p]).into_iter().collect()
                    });
                }
                past.insert(0, now);
            }
        }
    }
}
