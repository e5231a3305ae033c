//! Which braces `run` fills in, and how, as `--dry-run` shows it.

use crate::Folder;

/// The values vary only in `z`, so that any node has them.
fn draws() -> Folder {
    let folder = Folder::new();
    let row = |k| format!("{k}.5,1.25,-0.000008,1e-6,2,3,1,2,3,4,18446744073709551615,sand,TRUE,7.5\n");
    let header = "z,rate,small,tiny,beta.1,beta.2,\"S[1,1]\",\"S[1,2]\",\"S[2,1]\",\"S[2,2]\",seed,soil,wet,lp__\n";
    folder.write("draws.csv", header.to_owned() + &String::from_iter((0..40).map(row)));
    folder
}

const DRY: &str = "run draws.csv -n 12 -o study --dry-run";

/// What a template of this name and first line becomes.
#[track_caller]
fn filled(folder: &Folder, name: &str, text: &str) -> String {
    folder.write(name, format!("{text}\nEND {}\n", if name.ends_with(".j2") { "{{ z }}" } else { "{z}" }));
    let shown = folder.run(&format!("{DRY} --template {name} -- true")).0;
    let content = shown.split_once(&format!("\n{}:\n  ", name.trim_end_matches(".j2"))).unwrap().1;
    content.split_once("\n  END").unwrap().0.replace("\n  ", "\n")
}

#[test]
fn values_formats_and_arrays() {
    let folder = draws();
    for (name, text, wanted) in [
        ("in.dat", "{rate} {small} {tiny} {seed} {soil} {wet}", "1.25 -0.000008 1.0e-6 18446744073709551615 sand 1"),
        ("in.dat", "{rate:10.4f}{tiny:12.3E}{.node:03d}{soil:>6}", "    1.2500   1.000E-06001  sand"),
        ("in.dat", "{beta[1]} {beta.2} {S.2.1} {S[1, 2]}", "2 3 3 2"),
        ("in.dat", "{beta}|[{beta}]|{beta:5.1f}|{S}", "2 3|[2, 3]|  2.0  3.0|1 2 3 4"),
        (
            "in.json",
            r#"{"b": {beta}, "c": [{beta}], "S": {S}}"#,
            r#"{"b": [2, 3], "c": [2, 3], "S": [[1, 2], [3, 4]]}"#,
        ),
        ("in.R", "b <- {beta}; d <- c({beta})", "b <- c(2, 3); d <- c(2, 3)"),
        ("in.dat", "{.lbrace}rate} {.lbrace}rates}", "{rate} {rates}"),
        (
            "in.j2",
            "{{ 2 * rate }} {{ tiny }} {{ beta[1] }} {{ S[2][1] }} {{ beta }} {{ beta|join(';') }}",
            "2.5 1.0e-6 2 3 [2, 3] 2;3",
        ),
        (
            "in.j2",
            "{% for b in beta %}{{ '%4.1f'|format(b) }}{% endfor %} {{ seed }} {{ run.node }}",
            " 2.0 3.0 18446744073709551615 1",
        ),
        ("in.html.j2", "{% if soil == 'sand' %}<{{ soil }}>{% endif %} {rate} {{ run['beta.2'] }}", "<sand> {rate} 3"),
    ] {
        assert_eq!(filled(&folder, name, text), wanted);
    }
    assert!(folder.run(&format!("{DRY} -- echo {{beta}} --b={{beta}} {{soil}}")).0.contains("echo 2 3 --b=2,3 sand\n"));
    assert!(!folder.has("study"));
}

#[test]
fn a_programs_own_braces_stay() {
    let folder = draws();
    for (name, own) in [
        ("job.sh", "echo \"${rate}\" ${beta[1]} ${rates:-1} {a,b} {1..5}"),
        ("job.sh", "awk '{ print $1 } {next}' | jq '{rate: .x}'"),
        ("job.sh", "python3 -c \"rate = 3; print(f'{rate:.3f}')\""),
        ("model.py", "rate *= 2\nprint(f\"{rate:.3f} {rate} {rates} {beta[1]}\", f\"\"\"\n{soil}\"\"\")"),
        ("model.py", "print(\"{rate:.2f} {rate}\".format(rate=3))"),
        ("model.py", "form = \"{rate:.2f}\"\nprint(form.format(rate=3), {rate:0.5})"),
        ("model.R", "twice <- function(rates) { rates }\nglue(\"{rate}\", rate = 3)"),
        ("rc.cir", ".param rates=2\nR1 a b {rates}\nR2 a b {2*rate}"),
        ("in.yaml", "flow: {rate: 3, other: 1}\n# was {rates}"),
        ("paper.tex", "\\label{rates}"),
    ] {
        assert_eq!(
            filled(&folder, name, &format!("beta={{beta.1}}{{beta.2}} rate={{rate}}\n{own}")),
            format!("beta=23 rate=1.25\n{own}")
        );
    }
    assert_eq!(filled(&folder, "model.py", "run(f\"sim --rate {rate}\")"), "run(f\"sim --rate 1.25\")");
}

#[test]
fn braces_that_are_meant_for_us_and_cannot_be_filled_cost_no_run() {
    let folder = draws();
    for (name, text, cause) in [
        ("in.yaml", "rates: {rates}", "but there is {rate}"),
        ("in.dat", "{Rate:8.3f}", "but there is {rate}"),
        ("in.dat", "{ rate }", "no spaces"),
        ("in.dat", "{{ rate }}", ".j2"),
        ("in.dat", "{rate*2}", ".j2"),
        ("in.dat", "{rate:F10.4}", "formats are Python's"),
        ("in.dat", "{beta[0]}", "beta.1, beta.2"),
        ("in.dat", "{lp__}", "--columns '*,lp__'"),
        ("in.dat", "{node}", "{.node}"),
        ("in.dat", "{z:4.2f}", "10.50 is wider than 4"),
        ("in.dat", "{seed:.3e}", "lose digits"),
        ("job.sh", "solve ${rate}", "nothing sets it"),
        ("in.j2", "{{ rates }}", "rates"),
        ("in.j2", "{{ beta[0] }}", "own labels"),
        ("in.j2", "{% if %}", "syntax"),
    ] {
        folder.write(name, text);
        folder.refuses(
            &format!("run draws.csv -n 12 -o study --template {name} -- touch {{.dir}}/../../../ran {{z}}"),
            &[name, cause],
        );
    }
    folder.refuses("run draws.csv -n 12 -o study --columns z -- touch ran {rate}", &["unselected column \"rate\""]);
    assert!(!folder.has("ran"));
}

#[test]
fn a_format_must_leave_something_of_the_value() {
    let folder = Folder::new();
    folder.write("draws.csv", (1..40).fold("k\n".to_owned(), |text, row| format!("{text}{row}e-7\n")));
    folder.refuses(&format!("{DRY} -- echo {{k:.4f}}"), &["0.0000 for every draw"]);
    assert!(folder.run(&format!("{DRY} -- echo {{k:.6f}}")).1.contains("rounds by up to"));
    assert!(!folder.run(&format!("{DRY} -- echo {{k:.3e}}")).1.contains("rounds"));
}

#[test]
fn a_named_file_that_alone_has_a_column_must_be_a_template() {
    let folder = draws();
    folder.write("ground.in", "{rate}");
    folder.refuses(&format!("{DRY} -- cat --deck=ground.in {{z}}"), &["--template ground.in"]);
    folder.run(&format!("{DRY} -- cat ground.in {{rate}}"));
    folder.write("model.py", "rate = read()\nprint(f'{rate:.3f} {rate}')");
    folder.run(&format!("{DRY} -- cat model.py / {{z}}"));
}

#[test]
fn a_value_keeps_its_meaning_within_code() {
    let folder = Folder::new();
    folder.write(
        "draws.csv",
        (0..40).fold("z,k,b.1,b.2,gauge\n".to_owned(), |text, z| format!("{text}{z},-1.5,2,3,0103\n")),
    );
    for (name, text, wanted) in [
        ("a.py", "{k}**2 + {k}*2 + mean({b})", "(-1.5)**2 + -1.5*2 + mean([2, 3])"),
        (
            "a.R",
            "{k} ^ 2 + mean({b}) + sum(c({b})) + (function(k) {k})(1)",
            "(-1.5) ^ 2 + mean(c(2, 3)) + sum(c(2, 3)) + (function(k) {k})(1)",
        ),
        ("a.pl", "my %p = (k => {k}); print $p{k}", "my %p = (k => -1.5); print $p{k}"),
        ("b.py", "form = '{k}'; form.format(k={b.1})", "form = '{k}'; form.format(k=2)"),
        ("a.f90", "(/ {b} /), '{gauge}'", "(/ 2, 3 /), '0103'"),
    ] {
        assert_eq!(filled(&folder, name, text), wanted);
    }
    folder.write("in.nml", "k = {{ k }}\nz = {z}");
    folder.refuses(&format!("{DRY} --template in.nml -- cat in.nml"), &[".j2"]);
}
