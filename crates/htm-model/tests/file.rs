//! Saved models: old files stay readable, damage is found, and other files are left alone.

use std::fs;

use htm_model::{ModelFile, Table, ZetaModel};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

/// Written by the first release, from one upright and one flat bar. Never regenerate it.
const VERSION_1: &[u8] = include_bytes!("data/version-1.htm");

fn bars() -> ModelFile {
    ModelFile::from_bytes(VERSION_1).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: anyhow::Result<T>, expected: &str) {
    let message = format!("{:#}", result.err().expect(expected));
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

#[test]
fn a_version_1_file_still_loads_and_classifies() {
    let file = bars();
    assert_eq!(file.class_names, ["upright", "flat"]);
    assert_eq!(file.pixel_range, Some((-1.0, 1.0)));
    let flat: Vec<u8> = (0..64).map(|at| if at / 8 == 3 { 255 } else { 0 }).collect();
    let result = file.zeta().unwrap().classify(&flat).unwrap();
    assert_eq!((result.class, result.scores), (1, vec![3319, 11431]));
}

#[test]
fn saving_keeps_everything_and_replaces_only_a_model() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my bars.htm");
    bars().save(&path).unwrap();
    let second = ModelFile {
        class_names: vec!["a \"b\"\n".into(), "ü".into()],
        pixel_range: Some((-14.0 / 33.0, 0.1 + 0.2)),
        mean_pixel: Some(40),
        stream: None,
        ..bars()
    };
    second.save(&path).unwrap();
    assert_eq!(ModelFile::load(&path).unwrap(), second);

    assert_refused(ModelFile { tables: vec![], ..bars() }.save(&path), "is missing");
    let unbounded = ModelFile { pixel_range: Some((0.0, f64::NAN)), ..bars() };
    assert_refused(unbounded.save(&path), "not a pixel range");
    assert_eq!(ModelFile::load(&path).unwrap(), second);

    let notes = folder.path().join("notes.txt");
    fs::write(&notes, "mine").unwrap();
    assert_refused(ModelFile::check_destination(&notes), "is not an htmgen model");
    assert_refused(bars().save(&notes), "is not an htmgen model");
    assert_refused(ModelFile::load(&notes), "notes.txt: it is not an htmgen model");
    assert_refused(bars().save(folder.path()), "is not an htmgen model");
    assert_refused(bars().save(&folder.path().join("absent/a.htm")), "does not exist");
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    for at in 0..VERSION_1.len() {
        let mut changed = VERSION_1.to_vec();
        changed[at] ^= 0x10;
        let cut = if at < 8 { "not an htmgen model" } else { "damaged" };
        assert_refused(ModelFile::from_bytes(&VERSION_1[..at]), cut);
        let expected = if (8..12).contains(&at) { "update htmgen" } else { cut };
        assert_refused(ModelFile::from_bytes(&changed), expected);
    }
}

#[test]
fn a_header_that_overstates_a_table_allocates_nothing() {
    let length = u32::from_le_bytes(VERSION_1[12..16].try_into().unwrap()) as usize;
    let (header, values) = VERSION_1[16..VERSION_1.len() - 32].split_at(length);
    for rows in [1 << 40, u64::MAX] {
        let header = str::from_utf8(header).unwrap();
        let header = header.replacen("\"rows\":1}", &format!("\"rows\":{rows}}}"), 1);
        let length = (header.len() as u32).to_le_bytes();
        let mut bytes = [&VERSION_1[..12], &length, header.as_bytes(), values].concat();
        bytes.extend(Sha256::digest(&bytes));
        assert_refused(ModelFile::from_bytes(&bytes), "damaged");
    }
}

#[test]
fn tables_must_fit_the_config() {
    let model = bars().zeta().unwrap();
    let edited = |edit: &dyn Fn(&mut Vec<Table>)| {
        let mut tables = model.tables();
        edit(&mut tables);
        ZetaModel::from_tables(model.config(), &tables)
    };
    for (index, table) in model.tables().iter().enumerate() {
        let place = format!("table {}, row 0, field 0", table.name);
        assert_refused(edited(&|tables| tables[index].values[0] = 1 << 24), &place);
        assert_refused(edited(&|tables| tables[index].values[0] = -200), &place);
        assert_refused(edited(&|tables| tables[index].values.push(0)), "it needs");
        assert_refused(edited(&|tables| tables[index].fields = 0), "it needs");
        assert_refused(edited(&|tables| drop(tables.remove(index))), &table.name);
    }
    assert_refused(edited(&|tables| tables.push(Table::new("extra", 1, []))), "no part of");
}

/// The checksum is made to fit, so that the damage reaches the checks behind it.
#[test]
fn a_forged_file_is_refused_or_works() {
    let content = &VERSION_1[..VERSION_1.len() - 32];
    let length = u32::from_le_bytes(content[12..16].try_into().unwrap()) as usize;
    let (header, values) = content[16..].split_at(length);
    let digits: Vec<_> = (0..length).filter(|&at| header[at].is_ascii_digit()).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..3000 {
        let (mut header, mut values) = (header.to_vec(), values.to_vec());
        let forged: i32 = rng.random::<i32>() >> rng.random_range(12..32);
        if rng.random() {
            let at = digits[rng.random_range(0..digits.len())];
            header.splice(at..=at, forged.unsigned_abs().to_string().bytes());
        } else {
            let words = values.as_chunks_mut().0;
            words[rng.random_range(0..words.len())] = forged.to_le_bytes();
        }
        let length = (header.len() as u32).to_le_bytes();
        let mut bytes = [&content[..12], &length, &header, &values].concat();
        bytes.extend(Sha256::digest(&bytes));
        let Ok(file) = ModelFile::from_bytes(&bytes) else {
            refused += 1;
            continue;
        };
        let model = file.zeta().unwrap();
        let config = model.config();
        let image: Vec<u8> =
            (0..config.image.width * config.image.height).map(|_| rng.random()).collect();
        assert_eq!(model.classify(&image).unwrap().scores.len(), config.classes);
        accepted += 1;
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}
