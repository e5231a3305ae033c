"""The manual's code, the recipes and the worked example, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

PACKAGE = Path(__file__).parents[1]
DOCS = PACKAGE.parents[1] / "docs"

SBATCH = """#!/bin/bash
for task in $(seq $(sed -n 's/^#SBATCH --array=//p' "$2" | tr - ' ')); do SLURM_ARRAY_TASK_ID=$task bash "$2"; done
"""
SIMULATE = """#!/bin/bash
echo >> calls
if [ "$SLURM_ARRAY_TASK_ID" = "$FAILING" ]; then exit 1; fi
awk -F, 'NR == 2 { print exp($(NF - 1)) "," $(NF - 1) + $NF ^ 2 }'
"""


def blocks(page, language, section=None):
    text = page.read_text().split(f"\n## {section}\n")[1].split("\n## ")[0] if section else page.read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def needs(program):
    return pytest.mark.skipif(not (shutil.which(program) or os.environ.get("CI")), reason=f"{program} is not installed")


def run(*command, **environment):
    path = os.pathsep.join([str(Path.cwd()), str(Path(os.environ["GIBBSQUAD"]).parent), os.environ["PATH"]])
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path} | environment)


def output(*command):
    done = run(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_recipe_results(printed, files):
    results = pd.concat(map(pd.read_csv, Path().glob(files)))
    joined = results.drop(columns="mu").merge(pd.read_csv("nodes.csv"), on=[".node", ".draw"])
    assert np.allclose(results.sort_values(".node").mu, pd.read_csv("nodes.csv").mu)
    assert len(joined) == 100
    assert np.allclose(joined.peak, np.exp(joined.mu), rtol=1e-4)
    assert re.search(r"(?s)peak .*\ntotal ", printed)


def test_the_manual():
    # As in a notebook, there is no script for Dask's workers to import.
    output(sys.executable, "-c", "\n".join(blocks(DOCS / "python.md", "python")))
    assert Path("level.png").exists()
    assert Path("runs.jsonl").read_text().count('"fingerprint"') == 150


def test_the_questions_page():
    assert "Probability(estimate=0.2" in output(sys.executable, "-c", blocks(DOCS / "questions.md", "python")[0])


def test_the_numpyro_lines_find_a_gamma_mean():
    assert abs(float(output(sys.executable, "-c", blocks(DOCS / "density.md", "python")[0])) - 3) < 0.01


def test_the_readme_needs_only_numpy():
    hide = "import sys; sys.modules.update(dict.fromkeys(['pandas', 'polars', 'scipy', 'sklearn', 'xarray', 'dask']))"
    printed = output(sys.executable, "-c", "\n".join([hide, *blocks(PACKAGE / "README.md", "python")]))
    estimate, lower, upper = map(float, re.findall(r"\[(.+?)\]", printed))
    # E cos(x1 + x2) = exp(-1), and 100 random draws would give a width of 0.24.
    assert lower < min(estimate, np.exp(-1)) and max(estimate, np.exp(-1)) < upper < lower + 0.08


def test_the_slurm_recipe_repeats_only_a_failed_task(frame):
    frame.to_csv("draws.csv")
    prepare, job, submit = blocks(DOCS / "recipes.md", "sh", "A Slurm array")
    for name, script in {"run.sbatch": job, "sbatch": SBATCH, "simulate": SIMULATE}.items():
        Path(name).write_text(script)
        Path(name).chmod(0o755)
    output("bash", "-ec", prepare)
    assert "node 7" in run("bash", "-c", submit, FAILING="7").stderr
    assert_recipe_results(output("bash", "-ec", submit), "runs/*.csv")
    assert len(Path("calls").read_text()) == 101


@needs("Rscript")
def test_the_r_recipe(frame):
    frame.to_csv("draws.csv")
    (recipe,) = blocks(DOCS / "recipes.md", "r")
    Path("broken.R").write_text(
        recipe.replace("function(node) c(", 'function(node) if (node$.node == 7) stop("no") else c(')
    )
    assert "node 7 failed: no" in run("Rscript", "broken.R").stderr
    assert len(list(Path("runs").iterdir())) == 99
    Path("recipe.R").write_text(recipe + 'stopifnot(is.data.frame(estimates), estimates$output == c("peak", "total"))')
    assert_recipe_results(output("Rscript", "recipe.R"), "runs/*.csv")


def follow_recipe(section, name):
    """The draws, and the estimates with each one's variable and label."""
    Path("fixtures").symlink_to(DOCS.parent / "fixtures")
    output("sh", "-ec", *blocks(DOCS / "recipes.md", "sh", section))
    assert Path(name, "fan.png").exists()
    estimates = pd.read_csv(f"{name}/estimates.csv")
    parts = estimates.output.str.extract(r"(?P<variable>.*)\[(?P<label>.*)\]")
    return pd.read_csv(f"fixtures/programs/{name}.csv"), estimates.join(parts)


@needs("ngspice")
def test_ngspice_gives_the_closed_form_of_the_step_response():
    draws, estimates = follow_recipe("ngspice", "circuit")
    # The source takes a microsecond to rise.
    times = np.maximum(estimates.label.astype(float).to_numpy()[:, None] - 5e-7, 0)
    decay = (draws.resistance / (2 * draws.inductance)).to_numpy()
    pace = np.sqrt(1 / (draws.inductance * draws.capacitance) - decay**2).to_numpy()
    exact = 1 - np.exp(-decay * times) * (np.cos(pace * times) + decay / pace * np.sin(pace * times))
    assert len(estimates) > 100 and np.abs(estimates.estimate - exact.mean(axis=1)).max() < 0.004


@needs("ccx")
def test_calculix_gives_beam_theory_under_a_small_load():
    draws, estimates = follow_recipe("CalculiX", "beam")
    # F L³ / (3 E I), at a tenth of the load. Two solid elements are a little stiffer than that.
    theory = 0.1 * draws.load / (3 * draws.modulus * 0.02 * draws.depth**3 / 12)
    assert list(estimates.label.astype(float)) == [step / 10 for step in range(1, 11)]
    assert estimates.estimate[0] == pytest.approx(theory.mean(), rel=0.06)


@needs("Rscript")
def test_an_r_script_gives_what_every_draw_does():
    draws, estimates = follow_recipe("An R script", "outbreak")
    susceptible, ill, cases = 1e5, draws.imported, []
    for _ in range(16 * 7):
        infected = draws.contact * ill * susceptible / 1e5
        susceptible, ill = susceptible - infected, ill + infected - draws.recovery * ill
        cases.append(1e5 - susceptible.mean())
    curve = estimates[estimates.variable == "cases"]
    assert list(curve.label[:2]) == ["2027-01-04", "2027-01-11"]
    assert list(curve.estimate) == pytest.approx(cases[6::7], rel=0.005)


def test_the_worked_example_beats_every_kth_draw():
    printed = output(sys.executable, PACKAGE / "examples/epidemic.py", "--draws", "1000")
    nodes, every_kth = map(float, re.findall(r": +(\S+) people", printed))
    assert nodes < every_kth / 5
    pairs = np.array(re.findall(r": (\S+); all draws: (\S+)", printed), dtype=float)
    assert len(pairs) == 6 and np.abs(pairs[:, 0] - pairs[:, 1]).max() < 0.06
    assert Path("forecast.png").exists()
