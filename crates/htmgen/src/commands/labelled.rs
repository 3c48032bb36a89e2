//! `htmgen train` and `htmgen classify`, for a cla core.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use htm_config::ClaConfig;
use htm_cosim::cla::{Input, Output, Runner};
use htm_model::ModelFile;
use htm_stream::{Hits, Step};
use serde_json::Value;

use super::stream::BATCH;
use crate::args::{EngineArgs, TestArgs, TrainingArgs};
use crate::output::predictions::as_text;
use crate::output::{Kind, Meter, Outcome, OutputFile, report_accuracy, report_counts};

/// One pass over some steps.
struct Pass {
    seconds: f64,
    cycles: Option<u64>,
}

impl Pass {
    fn run(
        runner: &mut Runner,
        steps: &[Step],
        learn: bool,
        mut answer: impl FnMut(&Step, &Output),
    ) -> Result<Pass> {
        let (mut meter, before, start) = (Meter::counting(), runner.cycles(), Instant::now());
        for (done, batch) in (0..).step_by(BATCH).zip(steps.chunks(BATCH)) {
            meter.show(if learn { "training" } else { "classifying" }, done, steps.len());
            let input = |step: &Step| Input {
                learn,
                label: step.input.label.filter(|_| learn),
                ..step.input.clone()
            };
            let outputs = runner.steps(&Vec::from_iter(batch.iter().map(input)))?;
            batch.iter().zip(&outputs).for_each(|(step, output)| answer(step, output));
        }
        let cycles = runner.cycles().zip(before).map(|(after, before)| after - before);
        Ok(Pass { seconds: start.elapsed().as_secs_f64(), cycles })
    }

    fn report(
        &self,
        label: &str,
        steps: usize,
        [prefix, each_key]: [&str; 2],
        outcome: &mut Outcome,
    ) {
        outcome.row(label, format_args!("{steps} samples in {:.2} s", self.seconds));
        outcome.set(&format!("{prefix}seconds"), self.seconds);
        if let Some(cycles) = self.cycles {
            let each = cycles as f64 / steps as f64;
            outcome.row("", format_args!("{each:.1} cycles a sample, {cycles} in all (simulated)"));
            outcome.set(&format!("{prefix}cycles"), cycles);
            outcome.set(each_key, each);
        }
    }
}

pub fn train(
    config: &ClaConfig,
    data: &TrainingArgs,
    engine: &EngineArgs,
    out: Option<&Path>,
) -> Result<Outcome> {
    let mut samples = data.samples(config)?;
    ensure!(
        config.classifier.is_some() || samples.test.is_none(),
        "{} has no classifier to test; `htmgen stream` scores its predictions",
        config.name
    );
    let mut core = engine.start_stream(config, samples.train.len(), out)?;
    let training = Pass::run(&mut core.runner, &samples.train, true, |step, output| {
        // The host learns the range of the values, for its part of the range rule.
        samples.scaling.alarm(step, output);
    })?;
    let model = samples.model(core.runner.state()?);
    out.map(|path| model.save(path)).transpose()?;

    let mut outcome = engine.outcome(&config.name);
    outcome.row("data", &samples.source);
    training.report(
        "trained",
        samples.train.len(),
        ["", "cycles_per_training_pattern"],
        &mut outcome,
    );
    outcome.set("patterns", samples.train.len());
    outcome.set("classes", model.class_names.clone());
    outcome.set("accuracy", Value::Null);
    if let Some(steps) = &samples.test {
        test(&mut core.runner, steps, "test_", &mut outcome)?;
    } else if config.classifier.is_some() {
        outcome.row("accuracy", "not measured; give --test FILE or --holdout 0.2");
    }
    core.finish()?;
    if let Some(path) = out {
        outcome.row("saved", path.display());
    }
    Ok(outcome)
}

pub fn classify(
    model: &ModelFile,
    data: &TestArgs,
    engine: &EngineArgs,
    out: Option<&Path>,
) -> Result<Outcome> {
    let config = model.config.cla()?;
    ensure!(
        config.classifier.is_some(),
        "{} has no classifier; `htmgen stream --resume MODEL` runs it over a series",
        config.name
    );
    let file = out.map(|path| OutputFile::claim(path, Kind::Predictions)).transpose()?;
    let steps = data.samples(model)?;
    let mut core = engine.start_stream(config, steps.len(), out)?;
    core.runner.load(&model.tables)?;
    let mut outcome = engine.outcome(&config.name);
    let answers = test(&mut core.runner, &steps, "", &mut outcome)?;

    let is_labelled = steps.iter().any(|step| step.label.is_some());
    report_counts(
        &model.class_names,
        answers.iter().map(|answer| answer.0),
        is_labelled,
        &mut outcome,
    );
    if let Some(file) = file {
        let mut rows: Vec<_> = steps.iter().zip(answers).collect();
        rows.sort_by_key(|(step, _)| step.index);
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(["image", "prediction", "label", "score"])?;
        for (step, (class, score)) in rows {
            let [class, label] = [model.class_names.get(class), step.label.as_ref()]
                .map(|name| name.map_or(String::new(), |name| as_text(name).into()));
            csv.write_record([step.index.to_string(), class, label, score.to_string()])?;
        }
        file.write(&csv.into_inner()?[..])?;
        outcome.row("saved", file.path().display());
    }
    core.finish()?;
    Ok(outcome)
}

/// Classifies without learning, and gives each step's class and score.
fn test(
    runner: &mut Runner,
    steps: &[Step],
    prefix: &str,
    outcome: &mut Outcome,
) -> Result<Vec<(usize, i32)>> {
    let horizon = runner.config().classifier.map_or(0, |classifier| classifier.horizon);
    let (mut hits, mut answers) = (Hits::new(horizon, 0), Vec::new());
    let pass = Pass::run(runner, steps, false, |step, output| {
        hits.add(step, output);
        answers.extend(output.class.map(|found| (found.class.into(), found.score)));
    })?;
    pass.report("classified", steps.len(), [prefix, "cycles_per_inference"], outcome);
    outcome.set(&format!("{prefix}images"), steps.len());
    let score = (hits.scored > 0).then_some((hits.correct as usize, hits.scored as usize));
    report_accuracy(score, "samples", outcome);
    Ok(answers)
}
