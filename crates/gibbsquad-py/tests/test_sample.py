"""Log densities written in Python, and how long calls share the interpreter."""

import multiprocessing
import signal
import sys
import threading

import numpy as np
import pytest

import gibbsquad

QUICK = {"log_concave": True, "background_size": 1024}


def normal(x):
    return -0.5 * x @ x, -x


def test_a_known_integral():
    nodes = gibbsquad.sample(normal, 2, 50, names=["a", "b"], **QUICK)
    result = nodes.integrate(lambda node: np.cos(node["a"] + node["b"]))
    assert result.lower[0] < np.exp(-1) < result.upper[0]
    assert result.upper[0] - result.lower[0] < 0.3


@pytest.mark.parametrize("start", [0.0, 1e-9, 1e-4])
def test_a_start_at_or_near_the_mode_is_no_sign_error(start):
    assert abs(gibbsquad.sample(normal, 1, 10, start=[start], **QUICK).rows.mean()) < 0.3


def test_the_seed_decides_the_nodes():
    first, again, other = (gibbsquad.sample(normal, 1, 10, seed=seed, **QUICK).rows for seed in [3, 3, 4])
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_density_is_called_within_bounds_and_on_the_calling_thread():
    calls = set()

    def exponential(x):
        calls.add((threading.get_ident(), x[0] > 0))
        return -x[0], -1

    assert gibbsquad.sample(exponential, 1, 20, bounds=[(0, None)], **QUICK).rows.min() > 0
    assert calls == {(threading.get_ident(), True)}


@pytest.mark.parametrize("fatal_call", [1, 30, 3000])
@pytest.mark.parametrize("error", [LookupError("mine"), KeyboardInterrupt()])
def test_an_exception_arrives_unchanged_and_ends_the_calls(error, fatal_call):
    calls = []

    def failing(x):
        calls.append(x)
        if len(calls) == fatal_call:
            raise error
        return normal(x)

    with pytest.raises(type(error)) as caught:
        gibbsquad.sample(failing, 2)
    assert caught.value is error
    assert len(calls) == fatal_call


@pytest.mark.parametrize(
    ("density", "options", "kind", "message"),
    [
        (lambda x: 0.0, {}, TypeError, r"\(value, gradient\)"),
        (lambda x: (x, x), {}, ValueError, "one number"),
        (lambda x: (0.0, [1.0]), {}, ValueError, "2 numbers"),
        (lambda x: (-np.inf, None), {}, ValueError, "give a start"),
        (lambda x: (-0.5 * x @ x, x), {}, ValueError, "check its sign"),
        (normal, {"dim": 0}, ValueError, "dim"),
        (normal, {"start": [1.0]}, ValueError, "2 coordinates"),
        (normal, {"bounds": (0, 1)}, ValueError, "pair"),
        (normal, {"bounds": [(0, 1)]}, ValueError, "1 pairs"),
        (normal, {"bounds": [(0, 1), (1, 0)]}, ValueError, "below"),
        (normal, {"names": ["a", "a"]}, ValueError, "different names"),
    ],
)
def test_bad_input(density, options, kind, message):
    with pytest.raises(kind, match=message):
        gibbsquad.sample(density, **{"dim": 2} | options)


def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c():
    draws = np.random.default_rng(0).normal(size=(50_000, 10))
    entered, outcomes = threading.Event(), []

    def watch(frame, event, function):
        if event.startswith("c_") and function.__qualname__ == "Nodes.thin":
            outcomes.append(event)
            entered.set()

    def interrupt():
        entered.wait()
        signal.raise_signal(signal.SIGINT)

    # With so long an interval, the other thread runs only when the native call lets go of the GIL.
    interval = sys.getswitchinterval()
    threading.Thread(target=interrupt, daemon=True).start()
    sys.setswitchinterval(1000)
    sys.setprofile(watch)
    try:
        with pytest.raises(KeyboardInterrupt):
            gibbsquad.thin(draws, 2000)
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(interval)
    assert outcomes == ["c_call", "c_exception"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_thin(frame, nodes):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        child = pool.apply_async(gibbsquad.thin, (frame, 20)).get(timeout=120)
    assert np.array_equal(child.rows, nodes.rows)


def test_a_batched_density_gives_the_same_nodes_in_fewer_calls():
    def one(x):
        calls.append(x.shape)
        return -3 * np.log(1 + x * x / 3).sum(-1), -2 * x / (1 + x * x / 3)

    calls = []
    single = gibbsquad.sample(one, 2, 10, background_size=1024)
    count, calls = len(calls), []
    assert np.array_equal(gibbsquad.sample(one, 2, 10, background_size=1024, batched=True).rows, single.rows)
    assert len(calls) < count / 2 and set(calls) <= {(8, 2), (32, 2)}
    with pytest.raises(ValueError, match="a batched density must return"):
        gibbsquad.sample(lambda x: (0.0, -x), 2, batched=True)


@pytest.mark.parametrize("fatal_call", [1, 300])
def test_an_exception_in_a_batch_ends_every_chain(fatal_call):
    def failing(x):
        calls.append(x)
        if len(calls) == fatal_call:
            raise LookupError("mine")
        return -0.5 * (x * x).sum(1), -x

    calls = []
    with pytest.raises(LookupError, match="mine"):
        gibbsquad.sample(failing, 2, batched=True)


def test_its_nodes_are_extended_and_plotted():
    nodes = gibbsquad.sample(normal, 2, 20, **QUICK)
    more = nodes.extend(40, runs=np.exp(nodes.rows[:, 0]))
    assert np.array_equal(more.rows[:20], nodes.rows) and more.positions is None
    assert float(more.estimate(np.exp(more.rows[:, 0]))) == pytest.approx(np.exp(0.5), rel=0.02)
    assert len(more.plot().data()[-1]["series"][1]["x"]) == 40
