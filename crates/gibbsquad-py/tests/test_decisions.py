import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gibbsquad

# The usual care has no parameter.
pytestmark = pytest.mark.filterwarnings("ignore:.*the same in all of them")

OPTIONS = ["usual", "drug", "surgery"]


def outputs(benefit, price, risk):
    cost = np.array([1000 + 0 * price, 1000 + price, 9000 + 4000 * risk])
    effect = np.array([5 + 0 * benefit, 5 + benefit, 5.45 - risk])
    return cost, effect


def simulate(node):
    cost, effect = outputs(node["benefit"], node["price"], node["risk"])
    # The two arrays have their labels in different orders.
    return {"cost": pd.Series(cost, OPTIONS), "effect": pd.Series(effect, OPTIONS)[::-1]}


@pytest.fixture(scope="module")
def posterior():
    values = np.random.default_rng(0).normal([0.2, 3000, 0.1], [0.1, 500, 0.05], (4, 500, 3))
    names = ["benefit", "price", "risk"]
    return xr.Dataset({name: (("chain", "draw"), values[..., k]) for k, name in enumerate(names)})


@pytest.fixture(scope="module")
def study(posterior):
    define = {"net": "25000*effect - cost"}
    return gibbsquad.run(posterior, simulate, 30, define=define, best="net", scatter=("effect", "cost"), progress=False)


def ask(study, **questions):
    return study.nodes.estimate(study.nodes.runs, **questions)


def test_a_decision_is_that_of_running_every_draw(study, posterior):
    cost, effect = outputs(*(posterior[name].values.ravel() for name in posterior))
    net = 25000 * effect - cost
    decision = study.decision
    assert (decision.best, decision.decided, next(iter(decision.evppi))) == ("drug", True, "benefit")
    assert decision.evpi.estimate == pytest.approx(net.max(0).mean() - net.mean(1).max(), rel=0.02)
    chances = decision.to_frame().loc[OPTIONS, "chance"]
    np.testing.assert_allclose(chances, np.bincount(net.argmax(0)) / 2000, atol=0.005)
    assert "drug is best" in repr(study) and "EVPI" in study._repr_html_()


def branching(cost, effect):
    return {option: 25000 * effect[option] - cost[option] if cost[option] > 0 else 0.0 for option in OPTIONS}


@pytest.mark.parametrize(
    "net",
    [
        lambda cost, effect: 25000 * effect - cost,
        lambda effect, cost, price=25000: np.stack([effect, cost], -1) @ [price, -1],
        lambda effect, cost: 25000 * effect - cost * np.ones(3),
        branching,
    ],
)
def test_a_function_does_what_its_expression_does(study, net):
    ours, theirs = ask(study, define={"net": net}, best="net").decision, study.decision
    assert ours.evpi.estimate == pytest.approx(theirs.evpi.estimate, rel=2e-3)
    for option in OPTIONS:
        assert ours.options[option].mean.estimate == pytest.approx(theirs.options[option].mean.estimate, rel=1e-4)


def test_a_function_of_one_run_is_not_mistaken_for_one_of_many(study):
    define = {"text": "cost / sum(cost)", "function": lambda cost: cost / cost.sum()}
    result = ask(study, define=define)
    np.testing.assert_allclose(result["function"].estimate, result["text"].estimate)


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda k, y, risk: k * np.sum(y) - risk, "k * sum(y) - risk"),
        (lambda k, y: k * y[1] + y[-1] + sum(y), "k * y[1] + y[3] + sum(y)"),
        (lambda k, high, dear: k * (high + dear) + (~high & dear), "k * (high + dear) + (not high and dear)"),
        (lambda k, risk: risk > 0.1 and k + risk, "if(risk > 0.1, k + risk, 0)"),
        (lambda k, risk: {"a": k, "b": risk} if risk > 0.1 else {"b": risk, "a": k}, "[k, risk]"),
    ],
)
def test_python_s_habits_mislead_no_function(study, function, text):
    nodes = study.nodes
    values = {f"y[{k}]": nodes["benefit"] + k for k in (1, 2, 3)}
    values |= {"high": nodes["risk"] > 0.1, "dear": nodes["price"] > 3000}
    result = nodes.estimate(values, define={"ours": function, "theirs": text}, set={"k": [0, 1]})
    np.testing.assert_allclose(result["ours"].estimate, result["theirs"].estimate, rtol=0.02, atol=1e-9)


def test_functions_serve_as_events_and_conditions(study):
    def is_dear(cost):
        return cost["drug"] > 4000

    by_text = ask(study, given="cost[drug] > 4000", probabilities={"good": "effect[drug] > 5.2 and risk < 0.1"})
    event = {"good": lambda effect, risk: effect["drug"] > 5.2 and risk < 0.1}
    by_function = ask(study, given=is_dear, probabilities=event)
    np.testing.assert_allclose(by_function.estimate, by_text.estimate)
    assert by_function.given["cost[drug]"] == "is_dear" and list(by_function.probabilities) == ["is_dear", "good"]
    assert by_function.probabilities["good"].estimate == pytest.approx(by_text.probabilities["good"].estimate)


def test_a_sweep_adds_an_axis(study):
    define = {"text": "wtp*effect - cost", "net": lambda wtp, effect, cost: wtp * effect - cost}
    result = ask(study, define=define, set={"wtp": range(5000, 50001, 5000)}, best="net", groups={"all": "*"})
    assert [decision.best for decision in result.decisions[::4]] == ["usual", "drug", "surgery"]
    assert result.decisions[4].at == {"wtp": 25000} and len(result.decisions.to_frame()) == 30
    assert result.decisions[4].evppi["all"].estimate == pytest.approx(study.decision.evpi.estimate, rel=0.01)
    means = result.to_xarray().sel(statistic="estimate", wtp=25000)
    np.testing.assert_allclose(means["net"], means["text"], rtol=1e-4)
    assert [panel["x_label"] for panel in result.plot().data()] == ["wtp"] * 3
    with pytest.raises(AttributeError, match="10 decisions"):
        _ = result.decision


def test_samples_go_to_arviz_by_chain_and_draw(study, posterior):
    samples = study.samples()
    cost = samples.to_xarray()["cost"]
    assert cost.shape == (4, 500, 3) and list(samples.to_frame())[:2] == [".draw", "cost[usual]"]
    np.testing.assert_allclose(cost[..., 1], 1000 + posterior["price"], rtol=0.01)


def test_a_ratio_has_an_interval_and_no_quantiles(study):
    icer = "icer = mean(cost[drug] - cost[usual]) / mean(effect[drug] - effect[usual])"
    result = ask(study, define=icer, quantiles=[0.5])
    assert result["icer"].lower < 15000 < result["icer"].upper and np.isnan(result.quantiles[0.5].estimate[-1])
    assert "icer" in repr(result) and "icer" not in result.samples().to_xarray()
    assert result.plot_checks().data() and result.plot(drivers=True).data()


def test_a_pickle_keeps_decisions_conditions_and_figures(study):
    result = ask(study, best="25000*effect - cost", given=lambda risk: risk > 0.08, scatter=("effect", "cost"))
    copy = pickle.loads(pickle.dumps(result))
    assert copy.decision == result.decision and copy.given == result.given and repr(copy) == repr(result)
    assert repr(copy.plot().data()) == repr(result.plot().data())


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        ({"define": {"z": lambda costs: costs}}, 'nothing is called "costs"'),
        ({"define": {"z": lambda cost: cost["none"]}}, "raised KeyError"),
        ({"define": {"z": lambda cost: "dear"}}, "must give numbers"),
        ({"define": {"z": lambda: 1}}, "arguments must be named"),
        ({"define": {"z": 3}}, "text or a function"),
        ({"given": lambda risk: risk}, "true or false"),
        ({"set": ["wtp=1"]}, "must be a dict"),
        ({"scatter": "cost"}, "must be a pair"),
    ],
)
def test_bad_questions_say_why(study, questions, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        ask(study, **questions)


def test_a_mistake_in_an_expression_costs_no_run(posterior):
    with pytest.raises(ValueError, match="is missing"):
        gibbsquad.run(posterior, pytest.fail, 30, best="max(cost")


def test_a_tolerance_is_reached_under_a_condition(posterior):
    def total(node):
        return node["benefit"] + node["risk"]

    result = gibbsquad.run(posterior, total, 150, tolerance=0.05, given="benefit > 0.2", progress=False)
    assert result.tolerance_reached and len(result.nodes) < 100
