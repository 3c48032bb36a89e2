//! What the pages hold, and what they must not.

use htm_budget::{Estimate, Options, Tech, estimate};
use htm_config::Config;
use htm_data::Sdigit;
use htm_eval::{Confusion, Explorer, Goals, Space};
use htm_model::{ModelFile, ZetaModel};
use htm_report::{Test, config_page, model_page, search_page};

const HOSTILE: &str = "</title></pre><script>alert(1)</script><img src=\"x\">";

fn tiny() -> Config {
    Config::load("tiny", &[format!("description={HOSTILE}")]).unwrap()
}

fn priced(tech: &str) -> Estimate {
    estimate(&tiny(), &Tech::load(tech).unwrap(), &Options::default()).unwrap()
}

#[track_caller]
fn assert_is_inert(page: &str) {
    for active in ["<script", "<img", "src=\"", "url(", "@import", "://", "NaN", "inf%"] {
        assert!(!page.contains(active), "{active} is in the page");
    }
    assert!(page.contains("&lt;script&gt;alert(1)"));
}

#[test]
fn a_config_page_names_every_block_and_memory() {
    for (tech, heading) in [("sg13g2", "Area by block"), ("ecp5", "LUTs by block")] {
        let estimate = priced(tech);
        let page = config_page(&tiny(), &estimate);
        assert_is_inert(&page);
        assert!(page.contains(heading));
        let blocks = estimate.budget.blocks.iter().map(|block| &block.name);
        for name in blocks.chain(estimate.budget.memories.iter().map(|memory| &memory.name)) {
            assert!(page.contains(&format!("<th>{name}</th>")), "{name}");
        }
    }
}

#[test]
fn a_model_page_draws_every_column_and_counts_its_mistakes() {
    let (config, set) = (tiny(), Sdigit::new(16, 16, 10).train(50, 1).unwrap());
    let zeta = config.zeta().unwrap();
    let tables = htm_eval::train(zeta, &set).unwrap().tables();
    let columns = tables[0].values[0] as usize;
    let class_names = vec!["<script>".to_owned(), "b".to_owned()];
    let model = ModelFile {
        config: config.clone(),
        class_names,
        pixel_range: None,
        mean_pixel: None,
        stream: None,
        tables,
    };
    let confusion = Confusion { rows: vec![vec![5, 3], vec![0, 2]] };
    let test = Test { source: HOSTILE.into(), confusion };
    let page = model_page(&model, &priced("sg13g2"), Some(&test)).unwrap();
    assert_is_inert(&page);
    assert_eq!(page.matches("<title>Column ").count(), columns);
    assert!(page.contains("70.00%") && page.contains("62.5%"));
    assert!(page.contains("&lt;script&gt;</bdi> taken for <bdi>b</bdi></td><td>3</td>"));

    let empty = ModelFile { tables: ZetaModel::new(zeta).unwrap().tables(), ..model };
    assert_is_inert(&model_page(&empty, &priced("sg13g2"), None).unwrap());
}

#[test]
fn a_page_of_many_nodes_draws_the_middle_one_without_its_forgotten_columns() {
    let rare = ["levels.0.columns.forget_below=20".to_owned()];
    let config = Config::load("thesis-4level-small", &rare).unwrap();
    let set = Sdigit::new(16, 16, 10).train(20, 1).unwrap();
    let tables = htm_eval::train(config.zeta().unwrap(), &set).unwrap().tables();
    let marks = &tables.iter().find(|it| it.name == "level0.node10.forgotten").unwrap().values;
    let (all, kept) = (marks.len(), marks.iter().filter(|&&mark| mark == 0).count());
    let (class_names, pixel_range, mean_pixel, stream) = Default::default();
    let model = ModelFile { config, class_names, pixel_range, mean_pixel, stream, tables };
    let page = model_page(&model, &priced("sg13g2"), None).unwrap();
    assert!(0 < kept && kept < all && page.contains("node 10 of level 0"));
    assert_eq!(page.matches("<title>Column ").count(), kept);
}

#[test]
fn the_largest_model_makes_a_modest_page() {
    let keys = "classes=256 levels.0.columns.capacity=4096 levels.0.groups.count=256 \
        levels.0.window.size=16 levels.0.window.pad=0";
    let config =
        Config::load("tiny", &keys.split(' ').map(String::from).collect::<Vec<_>>()).unwrap();
    let zeta = config.zeta().unwrap();
    let noise = |at: usize| (at.wrapping_mul(at).wrapping_mul(2_654_435_761) >> 20) % 1009;
    let mut tables = ZetaModel::new(zeta).unwrap().tables();
    tables[0].values = vec![4096];
    for table in &mut tables[1..7] {
        let (rows, range, lowest) = match &table.name["level0.".len()..] {
            "centres" => (4096, 15, -7),
            "tam" => (4096 * 4095 / 2, 256, 0),
            "groups" => (4096, 256, 0),
            _ => (4096, 1, 0),
        };
        table.values =
            (0..rows * table.fields).map(|at| (noise(at) % range) as i32 + lowest).collect();
    }
    let class_names = vec!["long ".repeat(1000); 256];
    let model = ModelFile {
        config: config.clone(),
        class_names,
        pixel_range: None,
        mean_pixel: None,
        stream: None,
        tables,
    };
    let rows = (0..256).map(|row| (0..256).map(|at| noise(256 * row + at).pow(3) >> 20).collect());
    let test = Test { source: String::new(), confusion: Confusion { rows: rows.collect() } };
    let page = model_page(&model, &priced("sg13g2"), Some(&test)).unwrap();
    assert!(page.contains("Only 128 are drawn") && page.contains("mean of 16×16 pairs"));
    assert!(page.len() < 2 << 20, "{} bytes", page.len());
}

#[test]
fn a_search_page_has_a_row_and_two_dots_for_each_design() {
    let (base, tech) = (tiny(), Tech::load("sg13g2").unwrap());
    let space = Space { columns: vec![8], groups: vec![4], top_columns: vec![12] };
    let (train, validation) =
        Sdigit::new(16, 16, 10).train(50, 1).unwrap().holdout(0.2, 1).unwrap();
    let explorer = Explorer::new(&base, &space, &tech, Options::default(), Goals::default());
    let mut search = explorer.unwrap().run(&train, &validation, &|_, _, _| {}).unwrap();
    let linear = Config::preset("usps-fast").unwrap();
    let cells = format!("<td>{}</td>", linear.zeta().unwrap().top_capacity());
    search.front[0].config = linear;
    assert!(search_page(&search).contains(&cells));
    for points in [search.front.len(), 1, 0] {
        search.front.truncate(points);
        let page = search_page(&search);
        assert_is_inert(&page);
        assert_eq!(page.matches("<tr id=").count(), points);
        assert_eq!(page.matches("<circle").count(), 2 * points);
    }
}

#[test]
fn a_long_line_stays_small_and_keeps_its_peak() {
    let points = (0..200_000).map(|x| (f64::from(x), f64::from(u8::from(x == 77_777))));
    let svg = htm_report::Plot::new("<b>", "", "").line("spike", points).svg();
    assert!(svg.len() < 40_000 && svg.contains(" 43.4L") && !svg.contains("<b>"), "{svg}");
}

#[test]
fn any_numbers_can_be_drawn() {
    for ys in [&[][..], &[1.0], &[f64::NAN, 2.0, f64::NAN], &[f64::MIN, f64::MAX], &[1e-30, 3e-30]]
    {
        let svg =
            htm_report::Plot::new("", "", "").line("", (0..).map(f64::from).zip(ys.to_vec())).svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 5000, "{svg}");
    }
}
