//! From a timestamp's text to the moments that it may mean.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, Timestamp, tz};

use super::Dates;

/// The orders in which three numbers may be a date.
pub(super) const ORDERS: [Dates; 3] = [Dates::DayFirst, Dates::MonthFirst, Dates::YearFirst];
const FILLER_WORDS: [&str; 7] = ["t", "at", "of", "st", "nd", "rd", "th"];
const LONGEST_TIMESTAMP: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Moment {
    pub wall: DateTime,
    /// Seconds ahead of UTC.
    offset: i32,
}

impl Moment {
    pub fn time(self) -> super::Time {
        const START: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
        super::Time { seconds: self.wall.duration_since(START).as_secs() }
    }

    pub fn since(self, earlier: Moment) -> SignedDuration {
        let shift = SignedDuration::from_secs((self.offset - earlier.offset).into());
        self.wall.duration_since(earlier.wall) - shift
    }
}

/// What a date, with or without a time of day, means in each of the [`ORDERS`].
pub(super) fn readings(text: &str) -> [Option<Moment>; 3] {
    if (text.as_bytes().get(4) == Some(&b'-') || text.as_bytes().get(8) == Some(&b'T'))
        && let Ok(iso) = Pieces::parse(text)
    {
        let wall = iso.date().to_datetime(iso.time().unwrap_or_default());
        let offset = iso.to_numeric_offset().map_or(0, tz::Offset::seconds);
        return [Some(Moment { wall, offset }); 3];
    }
    let Some(parts) = Parts::of(text) else { return [None; 3] };
    [0, 1, 2].map(|order| {
        let midnight = parts.date(&ORDERS[order])?.to_datetime(Time::midnight());
        Some(Moment { wall: midnight.checked_add(parts.time).ok()?, offset: parts.offset })
    })
}

pub(super) fn is_date(field: &[u8]) -> bool {
    !super::number::is_number(field)
        && str::from_utf8(field).is_ok_and(|text| readings(text) != [None; 3])
}

/// Whether this is a time of day with no date.
pub(super) fn is_time_of_day(field: &[u8]) -> bool {
    let parts = str::from_utf8(field).ok().and_then(Parts::of);
    field.contains(&b':') && parts.is_some_and(|p| p.numbers.is_empty() && p.month.is_none())
}

/// A timestamp that is a count, or that follows a pattern.
pub(super) fn in_spelling(text: &str, spelling: &Dates) -> Option<Moment> {
    const SPREADSHEET_DAYS_TO_1970: f64 = 25_569.0;
    let count = || text.replace(',', ".").parse::<f64>().ok().filter(|count| count.is_finite());
    let seconds = match spelling {
        Dates::Seconds => count()?,
        Dates::Milliseconds => count()? / 1e3,
        Dates::Microseconds => count()? / 1e6,
        Dates::Nanoseconds => count()? / 1e9,
        Dates::Spreadsheet => ((count()? - SPREADSHEET_DAYS_TO_1970) * 86_400.0).round(),
        Dates::Pattern(pattern) => {
            let parsed = strtime::parse(pattern, text).ok()?;
            let offset = parsed.offset().map_or(0, tz::Offset::seconds);
            return Some(Moment { wall: parsed.to_datetime().ok()?, offset });
        }
        _ => return None,
    };
    let instant = Timestamp::from_duration(SignedDuration::try_from_secs_f64(seconds).ok()?);
    Some(Moment { wall: tz::Offset::UTC.to_datetime(instant.ok()?), offset: 0 })
}

/// A timestamp taken apart, before the order of its numbers is known.
#[derive(Default)]
struct Parts<'a> {
    numbers: Vec<&'a str>,
    month: Option<i8>,
    /// From midnight. `24:00` is the next one.
    time: SignedDuration,
    offset: i32,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut parts = Parts::default();
        let Some(colon) = text.get(..LONGEST_TIMESTAMP).unwrap_or(text).find(':') else {
            return (text.len() <= LONGEST_TIMESTAMP)
                .then(|| parts.take_date(text))?
                .map(|()| parts);
        };
        let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let clock = &text[date.len()..];
        let rest = clock.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
        parts.take_date(date)?;
        parts.take_time(&clock[..clock.len() - rest.len()], rest)?;
        Some(parts)
    }

    fn take_date(&mut self, text: &'a str) -> Option<()> {
        let digits = text.split(|c: char| !c.is_ascii_digit());
        self.numbers.extend(digits.filter(|run| !run.is_empty()));
        for word in text.split(|c: char| !c.is_ascii_alphabetic()).filter(|run| !run.is_empty()) {
            let named =
                |formats: [&str; 2]| formats.iter().find_map(|f| strtime::parse(f, word).ok());
            let september = word.eq_ignore_ascii_case("sept").then_some(9);
            if let Some(month) = september.or_else(|| named(["%b", "%B"])?.month()) {
                self.month = Some(month);
            } else if !FILLER_WORDS.iter().any(|filler| filler.eq_ignore_ascii_case(word)) {
                named(["%a", "%A"])?;
            }
        }
        Some(())
    }

    /// `rest` may hold AM or PM, a zone, an offset, and the year as `date` prints it.
    fn take_time(&mut self, clock: &str, rest: &'a str) -> Option<()> {
        let mut pieces = clock.splitn(3, ':');
        let mut hour: u8 = pieces.next()?.parse().ok()?;
        let minute: u8 = pieces.next()?.parse().ok()?;
        let second = pieces.next().map_or(Ok(0.0), |s| s.replace([',', ':'], ".").parse()).ok()?;
        for word in rest.split_whitespace() {
            let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
            match name.to_ascii_lowercase().replace('.', "").as_str() {
                half @ ("am" | "pm") if hour <= 12 => {
                    hour = hour % 12 + 12 * u8::from(half == "pm")
                }
                "am" => return None,
                year if year.len() == 4 && year.parse::<u16>().is_ok() => self.numbers.push(name),
                zone if zone.len() <= 5 && zone.bytes().all(|b| b.is_ascii_alphabetic()) => {}
                _ => return None,
            }
            if !offset.is_empty() {
                let parsed =
                    ["%:z", "%z", "%:::z"].iter().find_map(|f| strtime::parse(f, offset).ok());
                self.offset = parsed?.offset()?.seconds();
            }
        }
        let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second;
        let is_sound = minute < 60 && (0.0..61.0).contains(&second) && seconds <= 86_400.0;
        self.time = is_sound.then(|| SignedDuration::from_secs_f64(seconds))?;
        Some(())
    }

    fn date(&self, order: &Dates) -> Option<Date> {
        let (year, month, day) = match (self.month, &self.numbers[..]) {
            (Some(_), &[year, day]) if year.len() == 4 => (year, "", day),
            (Some(_), &[day, year]) => (year, "", day),
            (Some(_), &[year]) if year.len() == 4 => (year, "", "1"),
            (None, &[year, month] | &[month, year]) if year.len() == 4 => (year, month, "1"),
            (None, &[year, month, day]) if year.len() == 4 => (year, month, day),
            (None, &[all]) if all.len() == 8 => (&all[..4], &all[4..6], &all[6..]),
            (None, &[first, second, third]) => match order {
                Dates::DayFirst => (third, second, first),
                Dates::MonthFirst => (third, first, second),
                _ => (first, second, third),
            },
            _ => return None,
        };
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            // POSIX's rule.
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Date::new(year, self.month.or_else(|| month.parse().ok())?, day.parse().ok()?).ok()
    }
}
