//! Labelled image sets: [`read`] from users' files, or drawn by the built-in [`Sdigit`] and
//! [`Odours`]. Time series: read by [`series`], or computed by [`signals`].
//!
//! ```
//! use htm_data::{ReadOptions, read};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("bars.csv");
//! std::fs::write(&path, "label,p0,p1,p2,p3\ntop,1,1,0,0\nleft,1,0,1,0\n")?;
//! let options = ReadOptions::new(2, 2, 10);
//! let mut train = read(&path, &options)?;
//! assert_eq!(train.class_names(), ["left", "top"]);
//! assert_eq!(train.image(0), [255, 255, 0, 0]);
//! train.shuffle(1);
//!
//! // Test data takes its classes and its scale from the training data.
//! let test = read(&path, &options.matching(train.known()))?;
//! assert_eq!(test.labels()?, [1, 0]);
//! # anyhow::Ok(())
//! ```

mod dataset;
pub mod limits;
mod odours;
mod options;
mod random;
mod read;
mod sdigit;
pub mod series;
pub mod signals;

pub use dataset::Dataset;
pub use odours::Odours;
pub use options::{Known, LabelColumn, PixelRange, ReadOptions};
pub use random::shuffled_order;
pub use read::read;
pub use sdigit::{Sdigit, Variation};
