//! Writing never costs the user a file.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use htm_export::{Options, Package, Variant};

use crate::support::{Folder, options, small, trained};

fn contents(folder: &Folder) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let (mut found, mut waiting) = (BTreeMap::new(), vec![folder.path("")]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path)?.flatten().map(|entry| entry.path()));
        } else {
            let bytes = fs::read(&path).unwrap_or_default();
            found.insert(path.strip_prefix(folder.path(""))?.to_owned(), bytes);
        }
    }
    Ok(found)
}

/// The message with which `package` is refused, having changed nothing.
fn refusal(folder: &Folder, package: &Package) -> Result<String> {
    let before = contents(folder)?;
    let error = package.write(folder.path("")).expect_err("the write must be refused");
    assert!(before == contents(folder)?, "a refused write changed the folder");
    Ok(format!("{error:#}"))
}

#[test]
fn the_same_input_gives_the_same_bytes_whatever_the_folder_held() -> Result<()> {
    let config = small(&[])?;
    let new = Folder::with(&config, &Options::default())?;
    let other = small(&["top.capacity=12"])?;
    let used = Folder::with(&other, &options(Variant::InferenceOnly, Some(&trained(&other)?)))?;
    used.generate(&config, &Options::default())?;
    assert!(contents(&new)? == contents(&used)?);
    assert!(contents(&new)?.contains_key(Path::new("driver/little_driver.c")));
    Ok(())
}

#[test]
fn a_foreign_file_in_any_place_stops_the_whole_write() -> Result<()> {
    let package = Package::new(&small(&[])?, &Options::default())?;
    for path in package.files().map(|(path, _)| path).chain(["little.manifest.json"]) {
        let folder = Folder::new()?;
        fs::create_dir_all(folder.path(path).parent().unwrap())?;
        folder.write(path, "{}")?;
        assert!(refusal(&folder, &package)?.contains(path));
    }
    Ok(())
}

#[test]
fn links_and_folders_in_the_way_are_refused() -> Result<()> {
    let package = Package::new(&small(&[])?, &Options::default())?;
    let folder = Folder::new()?;
    symlink("not yet there", folder.path("little.sdc"))?;
    fs::create_dir(folder.path("little.md"))?;
    let message = refusal(&folder, &package)?;
    assert!(message.contains("little.sdc") && message.contains("little.md"), "{message}");

    let folder = Folder::new()?;
    folder.write("driver", "my notes")?;
    assert!(refusal(&folder, &package)?.contains("driver"));
    assert!(package.write(folder.path("driver")).is_err());
    Ok(())
}

#[test]
fn an_edited_file_is_neither_replaced_nor_removed() -> Result<()> {
    let config = small(&[])?;
    let folder = Folder::with(&config, &Options::default())?;
    folder.write("little_tam.v", "// mine now")?;
    let message = refusal(&folder, &Package::new(&config, &Options::default())?)?;
    assert!(message.contains("little_tam.v was edited"), "{message}");

    let package = Package::new(&config, &options(Variant::InferenceOnly, None))?;
    let written = package.write(folder.path(""))?;
    assert_eq!(written.kept, ["little_tam.v"]);
    assert_eq!(folder.read("little_tam.v")?, "// mine now");
    assert!(written.removed.contains(&"little_grouping.v".to_owned()));
    assert!(!folder.path("little_grouping.v").exists());
    Ok(())
}

#[test]
fn a_users_identical_copy_stays_the_users() -> Result<()> {
    let (config, folder) = (small(&[])?, Folder::new()?);
    folder.write("little.config.json", config.to_json())?;
    folder.generate(&config, &Options::default())?;
    let changed = Package::new(&small(&["top.epochs=2"])?, &Options::default())?;
    assert!(refusal(&folder, &changed)?.contains("little.config.json was not written by htmgen"));
    Ok(())
}

#[test]
fn a_manifest_cannot_reach_outside_its_folder() -> Result<()> {
    let (config, folder) = (small(&[])?, Folder::new()?);
    let package = Package::new(&config, &Options::default())?;
    package.write(folder.path("out"))?;
    fs::copy(folder.path("out/little.sdc"), folder.path("little.sdc"))?;
    folder.edit("out/little.manifest.json", "\"little.sdc\"", "\"../little.sdc\"")?;
    let error = package.write(folder.path("out")).unwrap_err();
    assert!(format!("{error:#}").contains("outside the folder"));
    assert!(folder.path("little.sdc").exists());
    Ok(())
}

#[test]
fn cores_and_blocks_share_a_folder() -> Result<()> {
    let folder = Folder::with(&small(&[])?, &Options::default())?;
    let first = contents(&folder)?;
    folder.generate(&small(&["name=other"])?, &Options::default())?;
    folder.generate(&small(&["name=other"])?, &options(Variant::InferenceOnly, None))?;
    let block = Options { block: Some("tam".into()), ..Options::default() };
    assert_eq!(folder.generate(&small(&["top.epochs=2"])?, &block)?.top, "little_tam");
    let all = contents(&folder)?;
    assert!(first.iter().all(|(path, bytes)| all.get(path) == Some(bytes)));
    Ok(())
}
