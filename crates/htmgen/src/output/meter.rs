//! Progress on stderr: a bar on a terminal, and an occasional line in a log.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::note;

const LOG_INTERVAL: Duration = Duration::from_secs(15);
const SPINNER_INTERVAL: Duration = Duration::from_millis(200);

/// Disappears when dropped.
pub struct Meter {
    bar: ProgressBar,
    stage: String,
    last_line: Instant,
}

impl Meter {
    /// For work that counts its steps.
    pub fn counting() -> Meter {
        Meter::new("{msg:<20} {wide_bar} {percent:>3}%, {eta} left")
    }

    /// For work that cannot tell how far it has come.
    pub fn waiting(what: &'static str) -> Meter {
        let meter = Meter::new("{spinner} {msg} ({elapsed})");
        if meter.bar.is_hidden() {
            note(what);
        } else {
            meter.bar.set_message(what);
            meter.bar.enable_steady_tick(SPINNER_INTERVAL);
        }
        meter
    }

    fn new(template: &str) -> Meter {
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Meter { bar, stage: String::new(), last_line: Instant::now() }
    }

    pub fn show(&mut self, stage: &str, done: usize, total: usize) {
        if self.stage != stage {
            self.stage = stage.to_owned();
            self.bar.set_length(total as u64);
            self.bar.set_message(stage.to_owned());
        }
        self.bar.set_position(done as u64);
        if self.last_line.elapsed() >= LOG_INTERVAL && self.bar.is_hidden() {
            self.last_line = Instant::now();
            note(format_args!("{stage}: {done} of {total}, {} s", self.bar.elapsed().as_secs()));
        }
    }

    /// The callback that work on several threads takes.
    pub fn into_shared(self) -> impl Fn(&str, usize, usize) + Sync {
        let meter = Mutex::new(self);
        move |stage, done, total| {
            meter.lock().expect("a meter does not panic").show(stage, done, total)
        }
    }

    /// The callback that an RTL run takes.
    pub fn into_callback(mut self) -> impl FnMut(htm_cosim::Progress) {
        move |progress| self.show(progress.phase, progress.done, progress.total)
    }
}
