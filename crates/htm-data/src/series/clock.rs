//! The timestamps of one file: which spelling they have, and which way they go.

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;

use super::date::{self, Moment, ORDERS};
use super::{Calendar, Dates, Order, Request, Time};
use crate::read::fields::quote;

/// So many steps back, before any forward, are a file in reverse.
const STEPS_IN_REVERSE: usize = 3;
/// A spreadsheet's days from 1954 to 2119.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;

/// The timestamps so far, read in one order of day, month and year.
#[derive(Clone, Copy, Default)]
struct Track {
    last: Option<Moment>,
    last_step: SignedDuration,
    /// Steps into another day that were as long as the step of under a day before them.
    even_midnights: u64,
    steps_back: u64,
}

impl Track {
    fn advance(&mut self, now: Moment) -> Order {
        let Some(last) = self.last.replace(now) else { return Order::Forward };
        let step = now.since(last);
        let is_even = step.is_positive() && step == self.last_step && step.as_hours() < 24;
        self.even_midnights += u64::from(is_even && now.wall.date() != last.wall.date());
        self.steps_back += u64::from(step.is_negative());
        self.last_step = step;
        match step.signum() {
            1 => Order::Forward,
            0 => Order::Repeated,
            _ => Order::Backward,
        }
    }
}

pub(super) struct Clock {
    calendar: Calendar,
    /// Of timestamps that are counts or follow a pattern.
    spelling: Option<Dates>,
    remembered: Option<Dates>,
    /// `None` for each of the [`ORDERS`] that is ruled out.
    tracks: [Option<Track>; 3],
    /// `None` once time has gone forward.
    steps_in_reverse: Option<usize>,
    /// Takes a date in doubt, to see what later ones show.
    pub is_lenient: bool,
    pub has_doubted: bool,
}

impl Clock {
    /// `usual` is the order to take if `request` states none and the reader is not lenient.
    pub fn new(request: &Request, usual: Option<Dates>, is_lenient: bool) -> Self {
        let is_order = |dates: &Dates| ORDERS.contains(dates);
        let remembered = request.after.dates.clone();
        let likely = remembered.clone().filter(is_order).or(usual).filter(|_| !is_lenient);
        let order = request.dates.clone().or(likely).filter(is_order);
        Clock {
            calendar: request.calendar,
            spelling: request.dates.clone().filter(|dates| !is_order(dates)),
            tracks: ORDERS.map(|own| order.as_ref().is_none_or(|o| *o == own).then(Track::default)),
            remembered,
            steps_in_reverse: Some(0),
            is_lenient,
            has_doubted: false,
        }
        .after(request.after.timestamp.as_deref())
    }

    fn after(mut self, timestamp: Option<&str>) -> Self {
        let Some(text) = timestamp else { return self };
        let counted = self.remembered.as_ref().and_then(|dates| date::in_spelling(text, dates));
        let readings = date::readings(text);
        let as_then = ORDERS.iter().position(|order| Some(order) == self.remembered.as_ref());
        for (order, track) in self.tracks.iter_mut().enumerate() {
            if let Some(track) = track {
                track.last = counted.or(readings[as_then.unwrap_or(order)]);
            }
        }
        self
    }

    pub fn read(&mut self, text: &str) -> Result<(Time, Order)> {
        let readings = self.readings(text)?;
        let (mut first, mut order, mut in_doubt) = (None, Order::Backward, false);
        for (slot, reading) in self.tracks.iter_mut().zip(readings) {
            let (Some(track), Some(now)) = (slot.as_mut(), reading) else {
                *slot = None;
                continue;
            };
            // Time went back only if it did however the date is read.
            order = match (order, track.advance(now)) {
                (Order::Backward, own) | (own, Order::Backward) => own,
                (own, _) => own,
            };
            in_doubt |= *first.get_or_insert(now) != now;
        }
        let time = first.with_context(|| self.misfit(text, readings))?.time();
        self.has_doubted |= in_doubt;
        ensure!(
            !in_doubt || self.is_lenient || self.calendar < Calendar::Date,
            "the date {} can be read in more than one order; pass {}",
            quote(text.as_bytes()),
            self.choices()
        );
        self.refuse_reverse(order)?;
        Ok((time, order))
    }

    /// For a file that has times of day and no dates.
    pub fn read_time_of_day(&self, text: &str) -> Result<Time> {
        ensure!(
            self.calendar < Calendar::Date,
            "the config needs the weekday; add a column of dates"
        );
        let [moment, ..] = date::readings(&format!("1970/01/01 {text}"));
        Ok(moment.with_context(|| self.misfit(text, [None; 3]))?.time())
    }

    fn readings(&mut self, text: &str) -> Result<[Option<Moment>; 3]> {
        if self.spelling.is_none()
            && text.bytes().skip(1).all(|b| b.is_ascii_digit() || b".,eE+".contains(&b))
        {
            let count = text.replace(',', ".").parse().ok();
            self.spelling = count.map(|count| self.spelling_of(text, count)).transpose()?;
        }
        Ok(match &self.spelling {
            Some(spelling) => [date::in_spelling(text, spelling); 3],
            None => date::readings(text),
        })
    }

    /// The first timestamp that is a plain number decides what such numbers are.
    fn spelling_of(&self, text: &str, count: f64) -> Result<Dates> {
        let pattern =
            "%Y%m%d%H%M%S".get(..text.len().saturating_sub(2)).filter(|_| text.len() >= 8);
        let digits = pattern.map(|pattern| Dates::Pattern(pattern.to_owned())).filter(|pattern| {
            date::in_spelling(text, pattern).is_some_and(|m| (1900..2100).contains(&m.wall.year()))
        });
        let counted = match count.abs() {
            ..1e11 => Dates::Seconds,
            ..1e14 => Dates::Milliseconds,
            ..1e17 => Dates::Microseconds,
            _ => Dates::Nanoseconds,
        };
        let other = match digits {
            // Ten digits are also the seconds of our own decades.
            Some(pattern) if text.len() != 10 => return Ok(pattern),
            Some(pattern) => pattern,
            None if SPREADSHEET_DAYS.contains(&count) => Dates::Spreadsheet,
            None => return Ok(counted),
        };
        match &self.remembered {
            Some(known) if [&counted, &other].contains(&known) => Ok(known.clone()),
            _ if self.calendar == Calendar::Order => Ok(counted),
            _ => bail!(
                "the timestamp {text} can be read in two ways; pass --dates {counted} or --dates {other}"
            ),
        }
    }

    fn misfit(&self, text: &str, readings: [Option<Moment>; 3]) -> String {
        let text = quote(text.as_bytes());
        match ORDERS.iter().zip(readings).find(|(_, reading)| reading.is_some()) {
            Some((order, _)) => format!(
                "the date {text} is {order}, which is not how those before it were read; correct \
                 it, or pass --dates {order}"
            ),
            None => format!(
                "{text} is not a timestamp; correct or remove the row, or give its spelling as in \
                 --dates \"%d.%m.%Y %H.%M\""
            ),
        }
    }

    fn refuse_reverse(&mut self, order: Order) -> Result<()> {
        let Some(steps) = &mut self.steps_in_reverse else { return Ok(()) };
        *steps += usize::from(order == Order::Backward);
        ensure!(*steps < STEPS_IN_REVERSE, "the rows run backward in time; sort them oldest first");
        if self.tracks.iter().flatten().all(|track| track.last_step.is_positive()) {
            self.steps_in_reverse = None;
        }
        Ok(())
    }

    fn open(&self) -> impl Iterator<Item = (Dates, Track)> + Clone {
        ORDERS.into_iter().zip(self.tracks).filter_map(|(order, track)| Some((order, track?)))
    }

    fn choices(&self) -> String {
        self.open().map(|(order, _)| format!("--dates {order}")).collect::<Vec<_>>().join(" or ")
    }

    /// The spelling, if the timestamps so far leave only one. An order also wins if it alone
    /// keeps its pace over midnight, or alone never goes back.
    pub fn settled(&self) -> Option<Dates> {
        let only = |test: fn(&Track) -> bool| {
            let mut passing = self.open().filter(|(_, track)| test(track));
            passing.next().filter(|_| passing.next().is_none()).map(|(order, _)| order)
        };
        (self.spelling.clone().or(only(|_| true)))
            .or(only(|track| track.even_midnights > 0))
            .or(only(|track| track.steps_back == 0))
    }
}
