import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import everything_in
from tests.stand_in import Reply
from wince.config.keys import EFFORTS, Config
from wince.decision.model import ModelError, Prediction
from wince.ledger import routes
from wince.ledger.period import Period
from wince.ledger.store import Ledger
from wince.ledger.totals import efforts
from wince.routing import router as routing
from wince.routing.effort import Work, effort_for
from wince.routing.injection.scoring import Threat
from wince.routing.route import Turn
from wince.routing.router import Router
from wince.routing.tiers import likeliest_tier

PROJECT = Path("/project")
MAPPED = {"tier_small": "little", "tier_mid": "middling", "tier_frontier": "huge"}


@dataclass
class Counting:
    """Gives the level that is the number of stars in the prompt."""

    asked: list = field(default_factory=list)
    broken: bool = False

    def predict(self, state, questions, deadline):
        self.asked.append(state)
        if self.broken:
            raise ModelError("it is down")
        return Prediction("counting", {"effort": [float(level == state.count("*")) for level in range(6)]})


@pytest.fixture
def model():
    return Counting()


@pytest.fixture
def route(model, tmp_path):
    """Each call is a new router on the same ledger, as after a restart."""

    def call(turn, session="s", **settings):
        router = Router(Ledger.open(tmp_path), model, Config(**settings), PROJECT, session)
        return router.route(Turn(turn) if isinstance(turn, str) else turn, time.monotonic() + 10)

    return call


def test_each_level_has_its_name_and_tier(route):
    found = [route("work " + "*" * level, **MAPPED) for level in range(6)]
    assert [(one.effort.score, one.effort.level) for one in found] == list(enumerate(EFFORTS))
    assert [one.model for one in found] == ["little", "little", "middling", "middling", "huge", "huge"]


def test_the_tier_follows_the_mass_and_not_the_likeliest_level():
    assert likeliest_tier([0, 0.35, 0.3, 0.3, 0.05, 0]) == "mid"
    assert likeliest_tier([1 / 6] * 6) == "mid"


@given(st.floats(0, 5), st.sampled_from(EFFORTS), st.sampled_from(EFFORTS), st.sets(st.sampled_from(("off", *EFFORTS))))
def test_bounds_are_crossed_only_when_the_model_leaves_no_choice(score, floor, ceiling, supported):
    floor, ceiling = sorted((floor, ceiling), key=EFFORTS.index)
    allowed = set(EFFORTS[EFFORTS.index(floor) : EFFORTS.index(ceiling) + 1])
    effort = effort_for(Work(score, "mid", "", ""), Config(effort_floor=floor, effort_ceiling=ceiling), supported)
    possible = allowed & supported or supported - {"off"} or allowed
    assert effort.level in possible
    assert not effort.clamped or effort.requested not in allowed & supported


def test_the_level_is_fitted_to_the_model_that_the_tier_chose(route):
    levels = {"huge": ("off", "low", "high"), "earlier": EFFORTS}
    assert route(Turn("task *****", previous_model="earlier", levels=levels), **MAPPED).effort.level == "high"
    assert route(Turn("task *****", previous_model="earlier", levels=levels)).effort.level == "max"


def test_a_floor_above_the_ceiling(route):
    found = route("task", effort_floor="xhigh", effort_ceiling="low")
    assert found.effort.level == "low"
    assert "`effort_floor`" in found.warnings[0]


@pytest.mark.parametrize("later", [{"cause": "continuation"}, {"cause": "retry"}, {"prompt_id": "p1"}])
def test_one_decision_for_a_prompt(route, model, later):
    first = route(Turn("task ****", prompt_id="p1"), **MAPPED)
    assert route(Turn("other", previous_model="little", **later), **MAPPED) == first
    assert len(model.asked) == 1
    assert route(Turn("other", prompt_id="p2"), **MAPPED).tier == "small"


def test_a_continuation_that_was_never_routed_keeps_its_model(route):
    assert route(Turn("task", "continuation", previous_model="earlier"), **MAPPED).model == "earlier"


def test_thinking_and_unmapped_tiers(route):
    tiers = [route(Turn("task" + "*" * level, thinking="high")).tier for level in (0, 2, 4)]
    assert tiers == ["mid", "frontier", "frontier"]
    assert route(Turn("task", thinking="medium")).tier == "small"
    assert route(Turn("task **", previous_model="earlier"), tier_small="little").model == "earlier"
    assert route("task **", session="").model is None


def test_a_model_borrowed_for_a_step_is_not_the_previous_one(route):
    route(Turn("task **", previous_model="earlier"), level="ultra", tier_small="little")
    assert route(Turn("other **", previous_model="little"), level="ultra", tier_small="little").model == "earlier"


@pytest.mark.parametrize(
    ("turn", "level"),
    [
        (Turn("Yes, do it"), "high"),
        (Turn("Yes, do it", proposal="I suggest *"), "high"),
        (Turn("Yes, do it", proposal="I suggest *****"), "max"),
        (Turn("yes, and also x****"), "xhigh"),
        (Turn("yes, but keep the name"), "high"),
        (Turn("ok, now rename it"), "minimal"),
    ],
)
def test_agreement_inherits_the_work(route, turn, level):
    route("task ***", effort_ceiling="low")
    assert route(turn).effort.level == level


def test_agreement_inherits_the_work_and_not_its_moves(route, model):
    route(Turn("task *", thinking="high"))
    assert [route(Turn("go ahead", thinking="high")).tier for _ in range(2)] == ["mid", "mid"]
    assert route("go ahead", session="other").effort.level == "medium"
    assert model.asked == ["task *"]


def test_a_flagged_message_goes_to_frontier(route, monkeypatch):
    monkeypatch.setattr(routing, "threat_of", lambda *_: Threat(0.8, 0.1))
    found = route("task", injection_guard=True)
    assert (found.tier, found.flags, found.effort.level) == ("frontier", ("injection",), "minimal")
    assert route("task", injection_guard=True, injection_threshold=0.9).tier == route("task").tier == "small"


def test_failure_means_keywords_and_mid(route, model):
    model.broken = True
    found = [route(Turn(text, thinking="high")) for text in ("fix this typo", "redesign the auth layer")]
    assert [(one.effort.level, one.tier) for one in found] == [("minimal", "mid"), ("xhigh", "mid")]
    assert all(one.fallback and "it is down" in one.warnings[0] for one in found)


def test_a_late_or_misspelt_model_gives_way(stand_in, tmp_path):
    stand_in.usual = Reply(delay=30)
    for name in (stand_in.url, "locl"):
        config = Config(model=(name,), environment={"HOME": str(tmp_path)})
        found = Router.for_session(Ledger(), config, PROJECT, "s").route(Turn("task"), time.monotonic() + 0.3)
        assert found.fallback
    assert "did you mean local" in found.warnings[0]


def test_the_local_model_gets_the_words_around_a_paste(route, model):
    log = "".join(f"2026-01-01 10:00:{line % 60:02} job {line} done\n" for line in range(900))
    code = "x = 1\n" * 2000
    found = route(f"Look at this.\n\n{log}\n```\n{code}```\nWhy does it stall?")
    assert model.asked == ["Look at this.\nWhy does it stall?"]
    assert found.long_context


def test_the_audit_holds_no_prompt(route, tmp_path, capsys):
    route("zebra ****", effort_ceiling="high", debug=True, **MAPPED)
    ledger = Ledger.open(tmp_path)
    assert routes.latest(ledger, "s")[1:8] == (4, "xhigh", "high", True, "counting", "huge", "frontier")
    assert b"zebra" not in everything_in(tmp_path)
    printed = capsys.readouterr()
    assert "clamped from xhigh" in printed.err
    assert "zebra" not in printed.err + printed.out
    assert efforts(ledger, Period.of(PROJECT)) == dict.fromkeys(EFFORTS, 0) | {"high": 1}
    assert not any(efforts(ledger, Period(time.time() + 1)).values())
    assert not any(efforts(ledger, Period.of(Path("/other"))).values())


def test_a_locked_ledger_does_not_stop_the_turn(route, tmp_path):
    route("task")
    other = sqlite3.connect(tmp_path / "ledger.db")
    other.execute("BEGIN IMMEDIATE")
    found = route("task ****")
    assert found.tier == "frontier"
    assert "not recorded" in found.warnings[0]
