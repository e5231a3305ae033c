//! `fit` and `predict`.

use gibbsquad::io::{Table, check_outputs, split_patterns, write_all};
use gibbsquad::{Classifier, FitSettings, Method, Result, TrainingData, plots};

use crate::args::{Fit, Predict};
use crate::console::Console;
use crate::outputs::Outputs;

pub fn fit(command: &Fit, console: &Console) -> Result<()> {
    check_outputs(&[&command.output], &[&command.train])?;
    let columns: Vec<String> = command.columns.iter().flat_map(|patterns| split_patterns(patterns)).collect();
    let (data, note) = TrainingData::of_table(&Table::read_with(&command.train, console)?, &command.label, &columns)?;
    let Fit { nodes, seed, method, prior_sd, radius, .. } = *command;
    let settings = FitSettings { nodes, seed, method, standardize: !command.no_standardize, prior_sd, radius };
    let classifier = gibbsquad::fit(&data, &settings, console)?;
    write_all(&[(&command.output, &classifier.to_json())])?;

    console.summary(format!("{} rows; classes: {}", data.labels.len(), data.classes.join(", ")));
    console.summary(format!("features: {}", data.names.join(", ")));
    let role = if method == Method::Gibbs { "background" } else { "check sample" };
    console.summary(format!("{role}: {}", classifier.background()));
    let accepted = 100.0 * classifier.acceptance_rate();
    console.summary(format!("wrote {nodes} nodes to {} (acceptance rate {accepted:.0}%)", command.output.display()));
    console.notes(note.as_slice());
    Ok(())
}

pub fn predict(command: &Predict, console: &Console) -> Result<()> {
    let files = command.output.as_deref().into_iter().collect();
    let outputs = Outputs::check(files, command.plot.as_deref(), [&command.model, &command.test])?;
    let (classifier, table) = (Classifier::load(&command.model)?, Table::read_with(&command.test, console)?);
    let rows = classifier.features_in(&table)?;
    let predictions = classifier.predict(&rows, command.level, console)?;
    let contents = [predictions.to_csv()];
    outputs.write(&contents, || Ok(plots::predictions(&classifier, &rows, &predictions)))?;
    if command.output.is_none() {
        console.print(&contents[0])?;
    }

    let decided = predictions.decided.iter().filter(|&&decided| decided).count();
    console.summary(format!(
        "{decided} of {} rows decided at the {}% level",
        rows.len(),
        (100.0 * command.level) as f32
    ));
    let Some(score) = classifier.score(&table, &predictions) else { return Ok(()) };
    let loss = if score.log_loss.is_finite() { format!(" log loss {:.4},", score.log_loss) } else { String::new() };
    let line = format!("accuracy {:.4},{loss} on {} labelled rows\n", score.accuracy, score.rows);
    if command.output.is_some() {
        console.print(line.as_bytes())?;
    } else {
        console.summary(line);
    }
    if score.unknown > 0 {
        console.notes(&[format!(
            "{} rows have a class that training never saw: they count as wrong, and not in the log loss",
            score.unknown
        )]);
    }
    Ok(())
}
