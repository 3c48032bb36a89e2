//! The built-in time series. They are the same on any CPU.
//!
//! ```
//! use htm_data::signals::{Lorenz, sinusoid};
//!
//! assert_eq!([0, 25, 50].map(sinusoid), [-1.0, 0.0, 1.0]);
//! let xs: Vec<f64> = Lorenz::CLASSIC.points(1).take(100).map(|[x, _, _]| x).collect();
//! assert!(xs.iter().all(|x| x.abs() < 20.0));
//! ```

use std::array;
use std::f64::consts::TAU;

use crate::random::{Random, Stream};

/// The steps in a cycle of the [`sinusoid`].
pub const SINUSOID_PERIOD: usize = 100;
/// The time between two points of a Lorenz system.
pub const LORENZ_STEP: f64 = 0.02;
/// The steps that are dropped while a system falls onto its attractor.
const TRANSIENT_STEPS: usize = 1000;

/// A sine wave from its trough, rounded to two decimals. The rounding also hides the last bits,
/// in which platforms' sines differ.
pub fn sinusoid(step: usize) -> f64 {
    let phase = (step % SINUSOID_PERIOD) as f64 / SINUSOID_PERIOD as f64;
    // Adding zero turns -0 into 0.
    (100.0 * (TAU * (phase - 0.25)).sin()).round() / 100.0 + 0.0
}

/// The parameters of a Lorenz system. Its points are `[x, y, z]`, and a seed picks the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lorenz {
    /// The Prandtl number.
    pub sigma: f64,
    /// The Rayleigh number.
    pub rho: f64,
    /// The geometric factor.
    pub beta: f64,
}

impl Lorenz {
    /// Lorenz's own. x stays within 20 of 0.
    pub const CLASSIC: Lorenz = Lorenz { sigma: 10.0, rho: 28.0, beta: 8.0 / 3.0 };
    /// A faster and wider chaos. x stays within 30 of 0.
    pub const HEATED: Lorenz = Lorenz { rho: 45.0, ..Lorenz::CLASSIC };

    /// Endless points.
    pub fn points(self, seed: u64) -> impl Iterator<Item = [f64; 3]> {
        self.alternating(self, usize::MAX, seed).map(|(_, point)| point)
    }

    /// One trajectory whose regime changes between `self` (0) and `other` (1) every `steps`.
    pub fn alternating(
        self,
        other: Lorenz,
        steps: usize,
        seed: u64,
    ) -> impl Iterator<Item = (usize, [f64; 3])> {
        let mut point = settled(seed, |point| self.slope(point));
        (0..).map(move |step: usize| {
            let regime = step / steps.max(1) % 2;
            point = advance(point, |point| [self, other][regime].slope(point));
            (regime, point)
        })
    }

    /// `self` drives `response`, whose dx/dt gains `coupling` times the difference of their x.
    /// Nothing flows back. Gives the driver's point, then the response's.
    pub fn driving(
        self,
        response: Lorenz,
        coupling: f64,
        seed: u64,
    ) -> impl Iterator<Item = [[f64; 3]; 2]> {
        let slope = move |[x, y, z, u, v, w]: [f64; 6]| {
            let ([dx, dy, dz], [du, dv, dw]) = (self.slope([x, y, z]), response.slope([u, v, w]));
            [dx, dy, dz, du + coupling * (x - u), dv, dw]
        };
        let mut both = settled(seed, slope);
        std::iter::repeat_with(move || {
            both = advance(both, slope);
            array::from_fn(|system| array::from_fn(|axis| both[3 * system + axis]))
        })
    }

    fn slope(self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [self.sigma * (y - x), x * (self.rho - z) - y, x * y - self.beta * z]
    }
}

fn settled<const N: usize>(seed: u64, slope: impl Fn([f64; N]) -> [f64; N]) -> [f64; N] {
    let mut random = Random::new(seed, Stream::Lorenz);
    let start = array::from_fn(|_| 2.0 + random.signed_unit());
    (0..TRANSIENT_STEPS).fold(start, |point, _| advance(point, &slope))
}

/// One Runge-Kutta step. IEEE 754 fixes every operation in it, and Rust fuses none.
fn advance<const N: usize>(point: [f64; N], slope: impl Fn([f64; N]) -> [f64; N]) -> [f64; N] {
    let along =
        |by: [f64; N], share: f64| array::from_fn(|i| point[i] + share * LORENZ_STEP * by[i]);
    let first = slope(point);
    let second = slope(along(first, 0.5));
    let third = slope(along(second, 0.5));
    let fourth = slope(along(third, 1.0));
    along(array::from_fn(|i| first[i] + 2.0 * (second[i] + third[i]) + fourth[i]), 1.0 / 6.0)
}
