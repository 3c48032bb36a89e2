//! The figures of Karli's thesis, chapter 3 and section 2.5.

/// A row of Tables 3.5 to 3.10: accuracy on the training and test patterns, and seconds for each.
pub type Comparison = (f64, f64, &'static str, &'static str);

pub const ALGORITHMS: [&str; 5] =
    ["Nearest neighbour", "MLP", "LeNet5", "HTM in software", "HTM in hardware"];

/// For each size of SDIGIT and then of USPS, a row for each of [`ALGORITHMS`].
#[rustfmt::skip]
pub const COMPARISONS: [[Comparison; 5]; 6] = [
    [(100.0, 57.92, "< 1", "4"), (100.0, 61.15, "762", "3"), (100.0, 67.28, "433", "11"),
     (100.0, 71.37, "8", "13"), (100.0, 72.32, "0.04075", "0.04316")],
    [(100.0, 73.63, "< 1", "7"), (100.0, 75.37, "2062", "3"), (100.0, 79.31, "605", "11"),
     (100.0, 87.56, "25", "23"), (100.0, 86.29, "0.1225", "0.11967")],
    [(100.0, 86.50, "< 1", "20"), (99.93, 86.08, "2252", "3"), (100.0, 89.17, "877", "11"),
     (100.0, 94.61, "124", "55"), (100.0, 93.48, "0.1201", "0.0115")],
    [(100.0, 76.53, "< 1", "< 1"), (100.0, 73.20, "269", "< 1"), (100.0, 83.53, "19", "4"),
     (100.0, 84.11, "3", "2"), (100.0, 85.4, "0.002279", "0.000696")],
    [(100.0, 91.18, "< 1", "< 1"), (100.0, 89.54, "233", "< 1"), (100.0, 94.42, "371", "4"),
     (100.0, 93.42, "99", "9"), (100.0, 92.49, "0.02579", "0.00696")],
    [(100.0, 94.42, "< 1", "5"), (99.52, 94.52, "3053", "< 1"), (99.87, 96.36, "2219", "4"),
     (99.39, 95.57, "1605", "30"), (99.22, 93.12, "0.166169", "0.0139")],
];

/// Tables 3.3 and 3.4: accuracy on the training and test patterns, and each level's columns a node.
pub const GROWTH: [(f64, f64, [usize; 3]); 6] = [
    (99.9, 68.83, [153, 210, 1121]),
    (99.93, 81.7, [294, 412, 2797]),
    (100.0, 89.39, [459, 622, 6421]),
    (100.0, 82.41, [63, 81, 357]),
    (100.0, 91.22, [152, 537, 4212]),
    (100.0, 92.87, [279, 3112, 31007]),
];

/// The memories that section 2.5 counts, and their bits in the whole chip.
pub const MEMORIES: [(&str, u64); 5] = [
    ("Columns of the 16 nodes", 16 * 256 * 16),
    ("TAMs", 16 * 256 * 256 * 16),
    ("Weight matrices", 16 * 256 * 16 * 4),
    ("Top columns", 256 * 16),
    ("Top counts", 256 * 10 * 32),
];

pub const CLOCK_HZ: f64 = 50e6;
