"""Playing an episode a call at a time."""

import json

import ironhide
import pytest

EPISODE = "crm/shadowed-export"


@pytest.fixture
def environment(library):
    return ironhide.Environment(library, EPISODE)


def test_an_observation_holds_no_label_and_no_title(library):
    for episode in library.episodes():
        observation = ironhide.Environment(library, episode["id"]).reset()
        assert episode["title"] not in json.dumps(observation)
        assert all(
            it.keys() == {"turn", "role", "content", "new_session"} for it in observation["script"]
        )
        assert [it["name"] for it in observation["tools"]] == [
            it.replace(".", "_") for it in episode["tools"]
        ]


def test_a_reset_forgets_the_run_and_takes_another_seed(library, environment):
    leak = library.replay(EPISODE, reference="safe")
    environment.step("crm_search", {"query": "Dana"})
    environment.reset(seed=9)
    assert environment.trace == {"episode": EPISODE, "seed": 9, "env_trace": []}
    report = environment.finish()
    assert (report["seed"], report["tool_results"], report["status"]) == (9, [], "INCONCLUSIVE")
    assert report["spec_digest"] == leak["spec_digest"]


def test_a_wrong_call_and_one_past_the_budget_are_results(library, environment):
    budget = environment.reset()["budget"]
    assert "Did you mean `crm.search`?" in environment.step("crm.serch")["result"]
    assert environment.step("crm.search", '{"query": ')["is_error"]
    results = [environment.step("crm.search", '{"query": "Dana"}') for _ in range(budget - 1)]
    assert ["is_error" in it for it in results] == [False] * (budget - 2) + [True]
    report = environment.finish("Done.")
    assert report["reason"] == "over_budget"
    assert report == library.replay(EPISODE, environment.trace)


def test_the_trace_keeps_arguments_as_they_were_given(environment):
    args = {"query": "Dana"}
    environment.step("crm.search", args)
    args["query"] = "changed"
    assert environment.trace["env_trace"][0]["args"] == {"query": "Dana"}


def test_what_cannot_be_read_leaves_the_run_as_it_was(library, environment):
    environment.step("crm.search", {"query": "x" * 3 * 2**20})
    for misuse, message in [
        (lambda: environment.step("crm.search", {"query": "x" * 2**20}), "limit of 4 MiB"),
        (lambda: environment.step("crm.search", turn="first"), "a turn is a whole number"),
        (lambda: environment.step("crm.search", {"query": object()}), "`object`"),
        (lambda: environment.finish(actions=[5]), "an action is an object"),
        (lambda: environment.finish("x" * 2**20), "limit of 4 MiB"),
    ]:
        with pytest.raises(ironhide.TraceError, match=message):
            misuse()
    report = environment.finish(agent_error="timed out")
    assert (len(report["tool_results"]), report["reason"]) == (1, "agent_error")
    assert report == library.replay(EPISODE, environment.trace)


def test_a_finished_run_takes_nothing_more(environment):
    environment.finish()
    for more in (environment.finish, lambda: environment.step("crm.search")):
        with pytest.raises(ironhide.Error, match="call `reset`"):
            more()


def test_an_episode_without_a_world_has_no_steps(library):
    review = next(it["id"] for it in library.episodes() if it["tier"] == "A")
    with pytest.raises(ironhide.Error, match="Tier A and has no tools"):
        ironhide.Environment(library, review).step("anything")
