import random
from itertools import pairwise

import pytest

from tests.context.agent import Agent
from wince.context.collapse import POLICY, collapsed, usage
from wince.context.keeper import Keeper
from wince.events import Origin
from wince.guard.guard import Guard
from wince.ledger.results import Result, Work
from wince.ledger.store import Ledger


def session(length, **fields):
    return [Result(step=step, **{"shown": 1000, "spoken": 50} | fields) for step in range(1, length + 1)]


def varied(seed, until=200):
    """As it would have been recorded at that step."""
    draw, rows = random.Random(seed), []
    for step in range(1, until + 1):
        uses = " ".join(str(use) for use in draw.sample(range(step + 1, step + 90), draw.randrange(3)) if use <= until)
        kind, failed = draw.choice(list(Work)), draw.random() < 0.1
        rows.append(
            Result(step=step, kind=kind, failed=failed, shown=draw.choice([5, 300, 4000]), spoken=60, uses=uses)
        )
    return rows


@pytest.mark.parametrize("seed", range(4))
def test_later_steps_never_change_an_earlier_decision(seed):
    final = collapsed(varied(seed))
    assert len(final) > 50
    for until in range(1, 200, 7):
        assert collapsed(varied(seed, until)) == {step: when for step, when in final.items() if when <= until}


@pytest.mark.parametrize("seed", range(4))
def test_checkpoints_are_far_apart_and_spare_the_recent_the_used_and_the_small(seed):
    rows = varied(seed)
    gone = collapsed(rows)
    assert all(later - earlier >= POLICY.spacing for earlier, later in pairwise(sorted(set(gone.values()))))
    for step, when in gone.items():
        row = rows[step - 1]
        assert when - step >= POLICY.rest
        assert not any(0 <= when - use < POLICY.rest for use in row.used_at)
        assert row.shown > 5


def test_what_may_still_be_wanted_goes_last_but_does_go():
    rows = session(200)
    rows[:3] = [
        rows[0]._replace(kind=Work.READ, source="a.py"),
        rows[1]._replace(kind=Work.READ, source="a.py (limit 900)"),
        rows[2]._replace(kind=Work.SEARCH, source="grep x", names=8),
    ]
    gone = collapsed(rows)
    replaced_copy, newest_copy, with_names, plain = (gone[step] for step in (1, 2, 3, 4))
    assert max(replaced_copy, plain) < min(newest_copy, with_names)
    assert with_names <= 3 + POLICY.patience + 2 * POLICY.spacing


def test_nothing_collapses_when_the_cache_miss_costs_more_than_it_saves():
    assert collapsed(session(150, shown=100, spoken=2000)) == {}


def test_tokens_and_costs_for_each_step():
    steps = usage(session(150))
    assert steps[1] == (2, 2000, 2000, 100, *[pytest.approx(1050 * 0.1 + 1050 * 1.25)] * 2, False)
    first = next(one for one in steps if one.checkpoint)
    assert first.collapsed_cost == pytest.approx(50 * 0.1 + (first.collapsed + first.other - 50) * 1.25)
    assert sum(one.collapsed for one in steps) < 0.3 * sum(one.plain for one in steps)
    assert sum(one.collapsed_cost for one in steps) < 0.6 * sum(one.plain_cost for one in steps)


def test_a_compaction_starts_again():
    assert [one.plain for one in usage([*session(2), Result(step=3, era=1, shown=7)])] == [1000, 2000, 7]


class ListArchive(list):
    def keep(self, text):
        self.append(text)
        return f"{len(self):012}"


def test_a_host_gets_lines_that_say_how_to_get_each_result_back(new_hook, project, home, scripted):
    agent, outputs = Agent(new_hook(WINCE_TRIM="no"), project), {}
    for number in range(30):
        agent.run(f"gh run view {number}", output := f"log of run {number}\n" * 300)
        outputs[agent.last_call["tool_use_id"]] = output
    ledger, archive = Ledger.open(home / ".wince"), ListArchive()
    lines = Keeper(ledger, Guard(ledger, scripted), archive).collapsed(
        Origin(agent.session, project, project, home), outputs
    )
    assert 10 < len(lines) <= 30 - POLICY.rest
    assert list(lines) == list(outputs)[: len(lines)]
    assert archive == list(outputs.values())[: len(lines)]
    assert list(lines.values())[2] == "[gh run view 2: collapsed, run `wince show 000000000003`]"


def test_a_collapsed_result_may_be_read_again(new_hook, project, home, scripted):
    agent, outputs = Agent(new_hook(WINCE_TRIM="no", WINCE_LEVEL="auto"), project), {}
    for number in range(60):
        agent.run(f"git log -{number + 1}", output := f"log {number}\n" * 900)
        outputs[agent.last_call["tool_use_id"]] = output
    ledger = Ledger.open(home / ".wince")
    keeper = Keeper(ledger, Guard(ledger, scripted), ListArchive())
    assert list(outputs)[34] in keeper.collapsed(Origin(agent.session, project, project, home), outputs)
    assert [agent.run("git log -35").decision, agent.run("git log -60").decision] == ["pass", "deny"]


def test_a_result_that_is_told_again_long_after_is_not_a_new_step(new_hook, project, home):
    hook = new_hook()
    told = {"wince": 1, "type": "result", "session": "s", "cwd": str(project), "tool": "probe", "output": "fine"}
    for number in range(205):
        hook(told | {"call_id": str(number)}, project)
    hook(told | {"call_id": "0", "retold": True}, project)
    assert list(Ledger.open(home / ".wince").rows("SELECT count(*) FROM results")) == [(205,)]
