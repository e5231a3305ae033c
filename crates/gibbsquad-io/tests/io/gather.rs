//! Putting the results of several runs together.

use gibbsquad_io::{Array, Gathered, Printed, gather};

use crate::printed::spelled;

fn try_gathering(texts: &[impl AsRef<str>]) -> gibbsquad_io::Result<Gathered> {
    let read = |text: &str| Printed::parse("out", text.as_bytes()).unwrap().arrays;
    let runs: Vec<Vec<Array>> = texts.iter().map(|text| read(text.as_ref())).collect();
    gather("out", &runs.iter().map(|run| Some(&run[..])).collect::<Vec<_>>())
}

fn gathered(texts: &[impl AsRef<str>]) -> Gathered {
    try_gathering(texts).unwrap()
}

fn table(times: impl Iterator<Item = f64>, curve: impl Fn(f64) -> f64) -> String {
    times.fold("time,y\n".to_owned(), |text, time| format!("{text}{time},{}\n", curve(time)))
}

fn time_of(output: &gibbsquad_io::GatheredOutput) -> f64 {
    output.column.index[0].text.parse().unwrap()
}

#[test]
fn times_that_differ_by_rounding_are_the_same() {
    let all = gathered(&["t,y\n0.1,1\n0.30000001,2\n1e-17,0", "t,y\n0,0\n0.099999994,3\n0.3,4"]);
    assert_eq!((spelled(&all).as_str(), &all.outputs[2].values[..]), ("y[0]=0 y[0.1]=1 y[0.3]=2", &[2.0, 4.0][..]));
    assert!(all.notes.is_empty() && all.misfits.is_empty());
}

#[test]
fn curves_on_their_own_times_are_interpolated_within_the_common_range() {
    let steps = [0.0311, 0.0437, 0.0523];
    let run = |k: usize| {
        let times = (0..).map(move |at| f64::from(at) * steps[k]).take_while(move |&time| time < 3.0 + k as f64);
        table(times, |time| (time + k as f64).sin())
    };
    let all = gathered(&[run(0), run(1), run(2)]);
    assert!(all.outputs.len() > 50 && all.outputs.iter().all(|output| time_of(output) < 3.0));
    assert!(all.outputs.iter().any(|output| output.column.to_string() == "y[1.5]"));
    for (output, k) in all.outputs.iter().flat_map(|output| (0..3).map(move |k| (output, k))) {
        // A straight line errs by step²/8 at a peak, where the cubic is held to it.
        assert!((output.values[k] - (time_of(output) + k as f64).sin()).abs() < steps[k].powi(2) / 8.0);
    }
    assert!(all.notes[0].contains("interpolated") && all.notes[0].contains("Node 1 ends there"), "{:?}", all.notes);
}

#[test]
fn a_parabola_is_exact_and_a_jump_is_not_overshot() {
    let times = |step: f64| (0..=20).map(move |at| (f64::from(at) / 20.0).powf(step) + 1.0);
    for output in gathered(&[1.0, 1.2].map(|step| table(times(step), |time| time * time))).outputs {
        assert!(output.values.iter().all(|value| (value - time_of(&output).powi(2)).abs() < 1e-9));
    }
    let jumps = gathered(&[1.1, 1.2].map(|step| table(times(step), |time| f64::from(time > 1.5))));
    assert!(jumps.outputs.iter().flat_map(|output| &output.values).all(|value| (0.0..=1.0).contains(value)));
}

#[test]
fn shared_times_are_taken_as_they_are_and_crowded_ones_by_factors() {
    let days = |last: u8| table((0..=last).map(f64::from), |time| time * time);
    assert_eq!(spelled(&gathered(&[days(5), days(3)])), "y[0]=0 y[1]=1 y[2]=4 y[3]=9");
    let stiff = gathered(&[1.3_f64, 1.4].map(|factor| table((0..60).map(move |at| 1e-4 * factor.powi(at)), f64::ln)));
    assert!(stiff.outputs.iter().filter(|output| time_of(output) < 1.0).count() > 20);
    assert!(try_gathering(&["t,y\n0,1\n1,2", "t,y\n2,1\n3,2"]).unwrap_err().to_string().contains("no range in common"));
}

#[test]
fn a_list_of_times_beside_others_is_their_axis_only_if_it_varies() {
    let run = |times: &str| format!(r#"{{"time": {times}, "y": {times}}}"#);
    assert_eq!(spelled(&gathered(&[run("[0, 5]"), run("[0, 5]")])), "time[0]=0 time[1]=5 y[0]=0 y[1]=5");
    for output in gathered(&[run("[0, 3, 8]"), run("[0, 1, 2, 8]")]).outputs {
        assert!(output.values.iter().all(|value| (value - time_of(&output)).abs() < 1e-12));
    }
    assert!(gathered(&[run("[1, 3]"), run("[2, 4]")]).notes[0].contains("by position"));
}

#[test]
fn a_first_column_of_any_name_is_a_key_if_the_runs_show_that() {
    assert_eq!(spelled(&gathered(&["Zeit,y\n2,1\n4,3", "Zeit,y\n2,5\n4,6"])), "y[2]=1 y[4]=3");
    assert!(gathered(&["Zeit,y\n0,0\n1.5,1\n4,3", "Zeit,y\n0,5\n4,6"]).notes[0].contains("interpolated"));
    assert_eq!(spelled(&gathered(&["cases,y\n0,1\n4,3", "cases,y\n0,5\n7,6"])), "cases[0]=0 cases[1]=4 y[0]=1 y[1]=3");
}

#[test]
fn keys_are_matched_in_any_order_and_what_a_run_lacks_is_a_gap() {
    let all = gathered(&["arm,cost\na,1\nb,2", "arm,cost\nc,5\nb,4\na,3"]);
    assert_eq!(
        format!("{:?}", Vec::from_iter(all.outputs.iter().map(|it| &it.values))),
        "[[1.0, 3.0], [2.0, 4.0], [NaN, 5.0]]"
    );
    let all = gathered(&[r#"{"a": 1, "y": null}"#, r#"{"a": 2, "y": [1, 2]}"#, r#"{"a": 3}"#]);
    assert_eq!((spelled(&all).as_str(), all.misfits.len(), all.notes.len()), ("a=1 y[0]=NaN y[1]=NaN", 0, 0));
}

#[test]
fn a_list_of_another_length_or_a_stranger_is_a_misfit() {
    let all = gathered(&["[1, 2]", "[1, 2, 3]", "[4, 5, 6]", r#"{"z": 1}"#]);
    assert_eq!(all.misfits[0], (0, "its result lacks value[2], unlike that of node 2".into()));
    assert_eq!((all.misfits[1].0, all.misfits.len(), all.outputs.len()), (3, 2, 3));
}
