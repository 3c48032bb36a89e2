//! What users wrote stays text, in every language of the package.

use anyhow::Result;
use htm_config::Config;
use htm_export::{Package, Variant};

use crate::support::{Folder, STRICT_C, options, small, trained};

const AWKWARD: &str =
    "a */ b ??/\n# `define x \"q\" \\\r\n[exit] $v {{ 1 }} <b>|: verilator lint_off é数\t1%s\\";

#[test]
fn descriptions_and_class_names_stay_text() -> Result<()> {
    let plain = small(&[])?;
    let mut zeta = plain.zeta()?.clone();
    zeta.description = AWKWARD.to_owned();
    let config = Config::Zeta(zeta);
    let mut model = trained(&config)?;
    model.class_names = vec![AWKWARD.to_owned(), AWKWARD.repeat(100)];
    let folder = Folder::new()?;
    let package = folder.generate(&config, &options(Variant::Learning, Some(&model)))?;

    let program = r#"#include <stdio.h>
        #include "model/little_model.h"
        int main(void) { for (int at = 0; at < 3; at++) puts(little_class_names[at]); return 0; }
    "#;
    folder.write("names.c", program)?;
    folder.run_silently(&format!("{STRICT_C} -o names names.c model/little_model.c"))?;
    assert_eq!(folder.run("env ./names")?, format!("{}\n2\n", model.class_names.join("\n")));
    folder.run_silently("verilator --lint-only -Wall -f little.f")?;
    assert_eq!(Config::from_json(&folder.read("little.config.json")?)?, config);

    let shown = r#"a \*/ b ??/ \# \`define x "q" \\  \[exit\] \$v {{ 1 }} \<b\>\|: verilator lint\_off é数 1%s\\"#;
    let sheet = folder.read("little.md")?;
    assert!(sheet.contains(&format!("\nDescription: {shown}\n")));
    assert!(sheet.contains(&format!("\n| 0 | {shown} |\n")));

    // The scripts and the other sources hold none of it.
    let model = trained(&plain)?;
    let plain = Package::new(&plain, &options(Variant::Learning, Some(&model)))?;
    let changed = package.files().zip(plain.files()).filter(|(ours, plain)| ours != plain);
    assert_eq!(
        changed.map(|((path, _), _)| path).collect::<Vec<_>>(),
        ["little.config.json", "little.md", "little_core.v", "model/little_model.c"]
    );
    Ok(())
}
