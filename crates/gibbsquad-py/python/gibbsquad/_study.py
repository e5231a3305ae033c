"""From draws to estimates in one call."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _draws, _native
from ._arrays import FilePath, whole
from ._functions import Rule
from ._native import DEFAULT_SEED
from ._nodes import Nodes
from ._notes import warn
from ._progress import Bar
from ._questions import Constants, Definitions, Events, Groups, Pairs, Questions
from ._result import Result
from ._runner import Simulator
from ._runs import Runs
from ._session import Session
from ._settings import Bounds, Codes, Differences, Rounds, Settings

if TYPE_CHECKING:

    class RunResult(Result):
        """A `Result` from `run` always has its nodes."""

        nodes: Nodes

else:
    RunResult = Result


def run(
    draws: Any,
    simulate: Simulator,
    n: int = 100,
    *,
    rounds: int | None = None,
    tolerance: float | None = None,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
    resume: Runs | FilePath | None = None,
    progress: bool = True,
    level: float = 0.95,
    quantiles: ArrayLike = (),
    allow_missing: bool = False,
    missing: Codes = None,
    estimator: str | None = None,
    probabilities: Events = (),
    differences: Differences = (),
    pointwise: bool = False,
    bounds: Bounds = None,
    noise: str | None = None,
    define: Definitions = (),
    set: Constants = None,
    given: Rule | None = None,
    best: Rule | None = None,
    groups: Groups = None,
    undefined: str | Sequence[str] = (),
    scatter: Pairs = (),
    seed: int = DEFAULT_SEED,
    columns: str | Sequence[str] | None = None,
    weights: str | None = None,
    burn_in: float | str | None = None,
    independent: bool = False,
    chain_axis: int | None = None,
    gradients: Any = None,
) -> RunResult:
    """Runs `simulate` at up to `n` of the draws, and estimates each output over all of them.

    The first round of nodes is spread over the draws. Later ones go where the emulator says that a run is worth most.
    The result's `nodes` are those that were chosen, and hold their `runs`. So does any exception, as `runs`.

    Args:
        n: The most runs. With a checkpoint or `resume`, a larger number goes on from those that are done.
        rounds: By default 3. With 1, all runs can start at once.
        tolerance: Starts small, and stops once every estimate's `node_se` is below so many posterior sds.
        draws, seed, columns, weights, burn_in, independent, chain_axis, gradients: As in `thin`.
        simulate, executor, checkpoint, resume, progress: As in `Nodes.integrate`.
        level, quantiles, allow_missing, missing, estimator, probabilities, differences, pointwise, bounds, noise,
        define, set, given, best, groups, undefined, scatter: As in `Nodes.estimate`.

    Raises:
        RunsFailed, ValueError: As `Nodes.integrate`.
    """
    plan = Rounds(whole("n", n), None if rounds is None else whole("rounds", rounds), tolerance, whole("seed", seed))
    questions = Questions.of(probabilities, define, set, given, best, groups, undefined, scatter)
    settings = Settings.of(
        level, quantiles, allow_missing, estimator, questions, differences, pointwise, missing, bounds, noise
    )
    source = _draws.read(draws, _draws.options(columns, weights, burn_in, independent, chain_axis), gradients)
    source.check_settings(plan, settings)
    if isinstance(resume, Runs) and resume.plan is None:
        raise ValueError("these runs are not from gibbsquad.run: resume them with nodes.integrate")

    session = Session(simulate, executor, checkpoint, resume, Bar(progress))
    start = partial(_native.Study.of_draws, source, plan, settings)
    study = session.begin(start, lambda native: list(Nodes._of_draws(native, source)), resumes_plan=True)
    try:
        estimates, analysis, is_reached = session.finish()
    except BaseException as error:
        vars(error)["runs"] = session.runs
        if session.runs.finished and not isinstance(error, ValueError):
            again = "The same call" if checkpoint else "The same call with resume=error.runs"
            error.add_note(f"The {len(session.runs.finished)} finished runs are kept. {again} does the rest.")
        elif session.runs.finished and not checkpoint:
            error.add_note(f"The {len(session.runs.finished)} finished runs are kept, for resume=error.runs.")
        raise
    nodes = Nodes._of_draws(study.nodes(), source)
    nodes.runs = session.runs
    result = RunResult(estimates, analysis)
    result.nodes, result.tolerance_reached = nodes, is_reached
    warn([*session.notes, *estimates.notes])
    return result
