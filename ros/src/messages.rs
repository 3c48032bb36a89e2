//! The `std_msgs` types that the node speaks. On the wire, a struct of one field is that field.

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A message of `std_msgs`.
pub trait Standard {
    const NAME: &str;
}

impl Standard for f64 {
    const NAME: &str = "Float64";
}

impl Standard for u8 {
    const NAME: &str = "UInt8";
}

impl Standard for bool {
    const NAME: &str = "Bool";
}

#[derive(Deserialize)]
pub struct Float64MultiArray {
    /// Each dimension's label, size and stride.
    _dimensions: Vec<(String, u32, u32)>,
    data_offset: u32,
    data: Vec<f64>,
}

impl Standard for Float64MultiArray {
    const NAME: &str = "Float64MultiArray";
}

/// A message that holds the numbers of a step.
pub trait Numbers: Standard + DeserializeOwned + 'static {
    fn numbers(&self) -> &[f64];
}

impl Numbers for f64 {
    fn numbers(&self) -> &[f64] {
        std::slice::from_ref(self)
    }
}

impl Numbers for Float64MultiArray {
    fn numbers(&self) -> &[f64] {
        self.data.get(self.data_offset as usize..).unwrap_or_default()
    }
}
