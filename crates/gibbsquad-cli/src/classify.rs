//! `fit` and `predict`.

use gibbsquad::io::{Table, check_outputs, split_patterns, write_all};
use gibbsquad::{Classifier, Coefficient, FeatureRows, FitSettings, Method, Result, TableRoles, TrainingData, plots};

use crate::args::{Fit, Predict};
use crate::console::Console;
use crate::outputs::Outputs;
use crate::table::{number, render};

const CREDIBLE_LEVEL: f64 = 0.95;

pub fn fit(command: &Fit, console: &Console) -> Result<()> {
    check_outputs(&[&command.output], &[&command.train])?;
    let features = split(&command.columns);
    let categories = split(&command.categories);
    let roles = TableRoles { label: command.label.clone(), features, categories, weights: command.weights.clone() };
    let data = TrainingData::of_table(&Table::read_with(&command.train, console)?, &roles)?;
    let Fit { nodes, seed, method, prior_sd, radius, .. } = *command;
    let settings = FitSettings { nodes, seed, method, standardize: !command.no_standardize, prior_sd, radius };
    let classifier = gibbsquad::fit(&data, &settings, console)?;
    write_all(&[(&command.output, &classifier.to_json())])?;

    console.summary(format!("{} rows; classes: {}", data.labels.len(), data.classes.join(", ")));
    let described = |(name, categories): (&String, &Vec<String>)| match categories.len() {
        0 => name.clone(),
        count => format!("{name} ({count} categories)"),
    };
    let features: Vec<String> = data.names.iter().zip(&data.categories).map(described).collect();
    console.summary(format!("features: {}", features.join(", ")));
    let role = if method == Method::Gibbs { "background" } else { "check sample" };
    console.summary(format!("{role}: {}", classifier.background()));
    let accepted = 100.0 * classifier.acceptance_rate();
    console.summary(format!("wrote {nodes} nodes to {} (acceptance rate {accepted:.0}%)", command.output.display()));
    // The model may have gone to standard output itself.
    if command.output.is_file() && !command.output.starts_with("/dev") {
        console.print(coefficients(&classifier)?.as_bytes())?;
    }
    console.notes(&data.notes);
    console.notes(classifier.background().warning().as_slice());
    Ok(())
}

fn split(lists: &[String]) -> Vec<String> {
    lists.iter().flat_map(|list| split_patterns(list)).collect()
}

fn coefficients(classifier: &Classifier) -> Result<String> {
    let mut rows = vec![["term", "class", "mean", "lower", "upper"].map(String::from).to_vec()];
    for Coefficient { class, term, mean, lower, upper } in classifier.coefficients(CREDIBLE_LEVEL)? {
        rows.push([term, class].into_iter().chain([mean, lower, upper].map(|x| number(x, upper - lower))).collect());
    }
    let against = if let [first, _] = classifier.classes() { format!("{first:?}") } else { "the classes' mean".into() };
    let meaning = format!("Log odds against {against}, in the features' own units, with 95% credible intervals.");
    Ok(format!("{}\n{}\n", render(&rows), crate::console::printable(&meaning)))
}

/// Each column's name and cells.
fn kept_columns(table: &Table, names: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    let copy = |name: String| {
        let column = table.require(name.trim())?;
        Ok((table.names()[column].clone(), (0..table.rows()).map(|row| table.text(row, column).into()).collect()))
    };
    split(names).into_iter().map(copy).collect()
}

pub fn predict(command: &Predict, console: &Console) -> Result<()> {
    let files = command.output.as_deref().into_iter().collect();
    let outputs = Outputs::check(files, command.plot.as_deref(), [&command.model, &command.test])?;
    let classifier = Classifier::load(&command.model)?;
    let table = Table::read_with(&command.test, console)?;
    let kept = kept_columns(&table, &command.keep)?;
    let FeatureRows { rows, notes } = classifier.read_features(&table)?;
    let mut predictions = classifier.predict(&rows, command.level, console)?;
    let credible = command.credible.then(|| classifier.credible_intervals(&rows, command.level, console));
    predictions.credible = credible.transpose()?;
    let contents = [predictions.to_csv_beside(&kept)];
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
    console.notes(&notes);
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
