//! Stream CSVs as people save them.

use anyhow::Result;
use htm_data::series::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::samples::gzip;

const CLEAN: &str = "timestamp,value\n2014-07-13 23:00:00,1.5\n2014-07-14 00:00:00,-1234.25\n";

fn request(calendar: Calendar) -> Request {
    Request { fields: vec![Wanted::new("value", Kind::Number)], calendar, ..Request::default() }
}

fn rows(mut reader: Reader) -> Result<Vec<Row>> {
    std::iter::from_fn(|| reader.next_row().map(|row| row.cloned()).transpose()).collect()
}

fn piped(bytes: impl AsRef<[u8]>, request: &Request) -> Result<Vec<Row>> {
    rows(Reader::new(std::io::Cursor::new(bytes.as_ref().to_vec()), "input", request)?)
}

fn filed(bytes: impl AsRef<[u8]>, request: &Request) -> Result<Vec<Row>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(file.path(), bytes)?;
    rows(Reader::open(file.path(), &Survey::of(file.path(), "file", request)?.request)?)
}

fn content(rows: Result<Vec<Row>>) -> Vec<(Option<Time>, Vec<Cell>)> {
    rows.unwrap().into_iter().map(|row| (row.time, row.cells)).collect()
}

fn values(rows: Result<Vec<Row>>) -> Vec<Cell> {
    rows.unwrap().into_iter().flat_map(|row| row.cells).collect()
}

#[track_caller]
fn assert_refused(rows: Result<Vec<Row>>, words: &str) {
    let message = format!("{:#}", rows.unwrap_err());
    assert!(message.contains(words), "{message}");
}

#[test]
fn every_layout_reads_like_the_clean_file() {
    let request = request(Calendar::Date);
    let expected = content(piped(CLEAN, &request));
    assert_eq!(expected[1], (Some(Time { seconds: 1_405_296_000 }), vec![Cell::Number(-1234.25)]));
    assert_eq!(expected[1].0.unwrap().second_of_week(), 0);
    let body = CLEAN.split_once('\n').unwrap().1;
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,\n"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").to_uppercase(),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', " "),
        CLEAN.replace("1.5", "\"1,5\"").replace("-1234.25", "\"-1.234,25\""),
        CLEAN.replace("1.5", "$1.50").replace("-1234.25", "\"($1,234.25)\""),
        body.to_owned(),
        format!("Taxi rides\n{body}"),
        format!("Exported 2024-03-01\nStation,Berlin\nYear,2024\n\n{CLEAN}"),
        format!("# made by hand\n{CLEAN}# the end\n{}", "timestamp,value\n"),
        format!("```csv\n{CLEAN}```\n"),
        format!("timestamp,value\n,-\n{body}"),
        format!("Pickup time,riders\n,-\n{body}"),
        "Logged time,kw\n1405292400,1.5\n1405296000,-1234.25".to_owned(),
        format!("timestamp,kw,note\ndatetime,float,ok\nT,,ok\n{}", body.replace('\n', ",ok\n")),
        format!("Zeit,Leistung\n-,kW\n{body}"),
        format!("timestamp,kw\ndatetime,float\nT,\n{body}"),
        format!("timestamp,kw\ndatetime,float\n,\n{body}"),
        ",cpu,host,when\n0,1.5,a,2014-07-13 23:00\n1,-1234.25,b,2014-07-14 00:00".to_owned(),
        "Date;Time;Other;Value\n13.07.2014;23:00;0;1,5\n14.07.2014;0:00;0;-1 234,25".to_owned(),
        "1405292400,1.5\n1405296000,-1234.25".to_owned(),
    ];
    for text in texts {
        assert_eq!(content(piped(&text, &request)), expected, "{text}");
        assert_eq!(content(filed(gzip(&text), &request)), expected, "{text}");
    }
}

#[test]
fn every_spelling_of_a_time_is_that_time() {
    let spellings = [
        "2014-07-13T23:05:00Z",
        "2014-07-13T23:05:00.250+02:00",
        "2014/7/13 23:05",
        "13/07/2014 23:05",
        "7/13/14 11:05 PM",
        "13.07.2014 23:05:00",
        "13-Jul-14 23:05",
        "July 13th, 2014 at 11:05 p.m.",
        "Sun, 13 Jul 2014 23:05:00 -0400",
        "Sun Jul 13 23:05:00 UTC 2014",
        "2014年7月13日 23:05",
        "20140713230500",
        "201407132305",
        "20140713T230500",
        "1405292700",
        "1405292700000",
        "1.4052927E+09",
    ];
    for spelling in spellings {
        let rows = piped(format!("time;value\n{spelling};1"), &request(Calendar::Date));
        assert_eq!(content(rows)[0].0, Some(Time { seconds: 1_405_292_700 }), "{spelling}");
    }
    let days = "date,value\n41833.9618056,1";
    assert_refused(piped(days, &request(Calendar::TimeOfDay)), "--dates spreadsheet");
    let stated = Request { dates: Some(Dates::Spreadsheet), ..request(Calendar::Date) };
    assert_eq!(content(piped(days, &stated))[0].0, Some(Time { seconds: 1_405_292_700 }));
}

#[test]
fn the_order_of_a_date_is_shown_by_the_file_or_asked_for() {
    let request = request(Calendar::Date);
    let first = |rows| content(rows)[0].0.map(|time| time.seconds / Time::DAY);
    let [july_2, february_7] =
        ["2010-07-02", "2010-02-07"].map(|d| Some(Time::parse(d).unwrap().seconds / Time::DAY));
    let daily = "date,value\n7/2/2010,1\n7/3/2010,2\n";
    assert_refused(filed(daily, &request), "--dates day-first or --dates month-first");
    assert_eq!(first(filed(format!("{daily}7/13/2010,3"), &request)), july_2);
    assert_eq!(first(filed(format!("{daily}13/3/2010,3"), &request)), february_7);
    assert_refused(piped(format!("{daily}7/13/2010,3"), &request), "line 2");
    let hourly = "7/2/10 22:00,1\n7/2/10 23:00,1\n7/3/10 0:00,1\n";
    assert_eq!(first(filed(hourly, &request)), july_2);
    let nupic = "timestamp,value\ndatetime,float\nT,\n7/2/10 0:00,1\n";
    assert_eq!(first(piped(nupic, &request)), july_2);
    assert_eq!(first(filed(format!("{nupic}13/2/10 0:00,1"), &request)), february_7);
    assert_refused(piped(format!("{nupic}13/2/10 0:00,1"), &request), "--dates day-first");
    assert_eq!(piped(daily, &self::request(Calendar::TimeOfDay)).unwrap().len(), 2);
}

#[test]
fn a_number_in_doubt_is_settled_by_the_others_or_asked_about() {
    let request = request(Calendar::Order);
    let first = |text: &str| values(filed(format!("id;value\n{text}"), &request)).remove(0);
    assert_eq!(first("1;1.234\n2;0,5"), Cell::Number(1234.0));
    assert_eq!(first("1;1,234\n2;0,5"), Cell::Number(1.234));
    assert_eq!(first("1;1,234\n2;0.5"), Cell::Number(1234.0));
    assert_refused(filed("id;value\n1;1.234\n2;987", &request), "--decimal");
    assert_refused(piped("id,value\n1,\"1,234\"", &request), "--decimal");
    assert_eq!(values(piped("value\n1.234\n", &request)), [Cell::Number(1.234)]);
    assert_eq!(values(piped("value\n1,5\n2", &request)), [1.5, 2.0].map(Cell::Number));
    assert_eq!(values(piped("year,sunspots\n1700,5", &request)), [Cell::Number(5.0)]);
    assert_eq!(values(piped("1.5\n2", &request)), [1.5, 2.0].map(Cell::Number));
}

#[test]
fn missing_values_and_odd_timestamps_are_rows() {
    let text = "timestamp,value\n2020-01-01 02:30+02:00,\n2020-01-01 02:00+01:00,NaN\n\
        2020-01-01 01:00Z,N/A\n,inf\n2020-01-01 00:00Z,1e999\n2020-01-02";
    let rows = piped(text, &request(Calendar::Date)).unwrap();
    assert!(rows.iter().all(|row| row.cells == [Cell::Missing]) && rows[3].time.is_none());
    use Order::*;
    let orders: Vec<_> = rows.iter().map(|row| row.order).collect();
    assert_eq!(orders, [Forward, Forward, Repeated, Undated, Backward, Forward]);
}

#[test]
fn a_missing_value_is_neither_a_unit_nor_a_comment() {
    let expected = [Cell::Missing, Cell::Number(5.0), Cell::Missing, Cell::Number(6.0)];
    for header in ["", "kw\n", "value\n", "kw\nfloat\n\"\"\n"] {
        for gap in ["NA", "#N/A", "#DIV/0!", "\"\""] {
            let text = format!("{header}{gap}\n5\n{gap}\n6\n");
            assert_eq!(values(piped(&text, &request(Calendar::Order))), expected, "{text}");
        }
    }
}

#[test]
fn nupic_flags_start_sequences() {
    let text = "go,run,kw\nint,string,float\nR,S,\n1,a,5\n0,a,6\n0,b,7\n1,b,8\n";
    let resets: Vec<_> =
        piped(text, &request(Calendar::Order)).unwrap().iter().map(|r| r.reset).collect();
    assert_eq!(resets, [true, false, true, true]);
}

#[test]
fn text_fields_keep_every_row() {
    let request = Request { fields: vec![Wanted::new("note", Kind::Text)], ..Request::default() };
    let expected = ["C sharp", "#1", "note"].map(|text| Cell::Text(text.into()));
    assert_eq!(values(piped("A tune\nNote\nC sharp\n#1\nnote\n", &request)), expected);
    assert_refused(piped("a\nb\nc\n", &request), "header");
}

#[test]
fn faults_name_their_line_and_remedy() {
    let request = request(Calendar::Date);
    let cases = [
        (CLEAN.replace("1.5", "abc"), "line 2: column \"value\": \"abc\" is not a number"),
        (CLEAN.replace("timestamp,value\n", "").replace("1.5", "abc"), "line 1"),
        (CLEAN.replace("timestamp,value", "Read at,kw").replace("1.5", "about 2"), "line 2"),
        (CLEAN.replace("-1234.25", "1,5"), "line 3: the row has 3 fields"),
        (CLEAN.replace("-1234.25", "\"1"), "line 3: a quote"),
        (format!("{CLEAN}Total,7"), "line 4: \"Total\" is not a timestamp"),
        ("time,a,b\n1,2,3\n2,3,4".to_owned(), "--column COLUMN"),
        ("time,value\n4,1\n3,1\n2,1\n1,1".to_owned(), "oldest first"),
        ("timestamp,value\n".to_owned(), "no row of data"),
        (String::new(), "empty"),
        ("1".repeat(17 << 20), "limit of 16 MiB"),
    ];
    for (text, words) in cases {
        assert_refused(piped(text, &request), words);
    }
}

#[test]
fn damaged_series_never_panic() {
    let samples = [
        CLEAN,
        "t;value;reset\n1;1.234,5;0\n2;(7);1\n",
        "a,b\ndatetime,float\nT,\n7/2/10 0:00,21.2\n7/2/10 1:00 PM +01:00,16.4\n",
        "13 Jul 2014 24:00 5\n20140714 1:02:03.5 6\n",
    ];
    let symbols = [
        "0", "9", "99999", ",", ";", ":", "/", "-", ".", " ", "\n", "\"", "#", "e", "T", "é", "\0",
        "%",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    let (mut accepted, request) = (0, request(Calendar::TimeOfDay));
    for _ in 0..5000 {
        let mut bytes = samples[below(samples.len())].as_bytes().to_vec();
        for _ in 0..=below(4) {
            let at = below(bytes.len() + 1);
            let end = bytes.len().min(at + below(3) * below(5));
            bytes.splice(at..end, symbols[below(symbols.len())].bytes().take(below(8)));
        }
        let Ok(rows) = piped(&bytes, &request) else { continue };
        let is_sound = |cell: &Cell| !matches!(cell, Cell::Number(value) if !value.is_finite());
        assert!(rows.iter().all(|row| row.cells.len() == 1 && is_sound(&row.cells[0])));
        accepted += 1;
    }
    assert!((250..4750).contains(&accepted), "{accepted}");
}
