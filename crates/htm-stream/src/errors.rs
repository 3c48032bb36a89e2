//! How good the forecasts of a run are, in constant memory.

use std::collections::VecDeque;

/// The errors at one horizon. Each figure is `None` until a forecast has come due.
#[derive(Clone, Debug)]
pub struct Errors {
    horizon: usize,
    unscored: usize,
    /// The forecasts that are not due yet, each with the last value known when it was made.
    pending: VecDeque<Option<(f64, f64)>>,
    last: Option<f64>,
    count: u64,
    absolute: f64,
    squared: f64,
    persistence: f64,
    mean: f64,
    spread: f64,
}

impl Errors {
    /// The values of the first `unscored` rows are not scored.
    pub fn new(horizon: usize, unscored: usize) -> Errors {
        let (pending, last, count) = (vec![None; horizon].into(), None, 0);
        let [absolute, squared, persistence, mean, spread] = [0.0; 5];
        Errors {
            horizon,
            unscored,
            pending,
            last,
            count,
            absolute,
            squared,
            persistence,
            mean,
            spread,
        }
    }

    /// Takes a row's value, and the forecast that was made from that row.
    pub fn add(&mut self, value: Option<f64>, forecast: f64) {
        self.last = value.or(self.last);
        self.pending.push_back(self.last.map(|last| (forecast, last)));
        let due = self.pending.pop_front().flatten();
        if self.unscored > 0 {
            self.unscored -= 1;
        } else if let (Some(value), Some((forecast, then))) = (value, due) {
            self.count += 1;
            self.absolute += (value - forecast).abs();
            self.squared += (value - forecast).powi(2);
            self.persistence += (value - then).abs();
            let surprise = value - self.mean;
            self.mean += surprise / self.count as f64;
            self.spread += surprise * (value - self.mean);
        }
    }

    /// How many steps ahead the forecasts are.
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// How many forecasts were scored.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean absolute error.
    pub fn mean_absolute(&self) -> Option<f64> {
        finite(self.absolute / self.count as f64)
    }

    /// The mean absolute error of forecasting no change.
    pub fn of_persistence(&self) -> Option<f64> {
        finite(self.persistence / self.count as f64)
    }

    /// The root mean square error over the values' standard deviation.
    pub fn nrmse(&self) -> Option<f64> {
        finite((self.squared / self.spread).sqrt())
    }
}

fn finite(figure: f64) -> Option<f64> {
    figure.is_finite().then_some(figure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forecast_is_scored_when_it_comes_due() {
        let mut errors = Errors::new(2, 3);
        assert_eq!(errors.mean_absolute(), None);
        let rows = [(0.0, 50.0), (1.0, 4.0), (2.0, 9.0), (3.0, 4.0), (f64::NAN, 0.0), (7.0, 0.0)];
        rows.iter().for_each(|&(value, forecast)| errors.add(finite(value), forecast));
        assert_eq!((errors.mean_absolute(), errors.of_persistence()), (Some(2.0), Some(3.0)));
        assert_eq!(errors.nrmse(), Some((10.0f64 / 8.0).sqrt()));
    }
}
