import json
import time
from pathlib import Path

import pytest

from benchmarks.recorded_steps import Step
from tests.stand_in import Reply
from training.fit_steps import fit
from wince.config.keys import Config
from wince.events import CallFinished, Edit, Origin, Read, Replacement, Search, Shell, Write
from wince.ledger.store import Ledger
from wince.routing.router import Router
from wince.routing.steps.forecast import Forecast
from wince.routing.steps.kinds import kind_of


def done(action, output="", failed=False):
    return CallFinished(Origin("s", Path(), Path(), Path()), "", "tool", action, output, failed)


SEARCHED = [done(Search("parse_date"), "Found 2 files\nsrc/dates.py\nsrc/forms.py")]


@pytest.fixture
def step(tmp_path):
    def call(calls, fresh=1, **settings):
        config = Config(**{"level": "ultra", "tier_small": "little"} | settings, environment={"HOME": str(tmp_path)})
        router = Router.for_session(Ledger(), config, tmp_path, "s")
        return router.step("Why does the date parser fail?", calls, time.monotonic() + 10, fresh)

    return call


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        (Shell("cd app && cat a.py | head -5"), "read"),
        (Shell("rg TODO 2>/dev/null | wc -l"), "search"),
        (Shell("git -C app log --oneline"), "list"),
        (Shell("CI=1 uv run pytest -q 2>&1 | tail"), "test"),
        (Shell("npm run lint && npm test"), "test"),
        (Shell("cat > a.py <<E\nx\nE"), "write"),
        (Shell("sed -i s/a/b/ a.py"), "command"),
        (Shell("find . -name '*.tmp' | xargs rm"), "command"),
        (Shell("pytest && git commit -am done"), "git"),
        (Shell("git branch -D old"), "git"),
        (Edit("a.py", (Replacement("a\nb\nc", "a\nB\nc"),)), "one-line edit"),
        (Edit("a.py", (Replacement("a", "b\nc"),)), "edit"),
        (None, "other"),
    ],
)
def test_kinds_of_step(action, kind):
    assert kind_of(action) == kind


def test_the_usual_test_runners():
    runners = """node --test; node --import tsx --no-warnings --test a.ts; npx tsx --test; deno test -A; bun test
        dotnet test; mix test; bundle exec rspec; vendor/bin/phpunit; php vendor/bin/pest; php artisan test
        bin/rails test; rake spec; python manage.py test; cargo nextest run; ./gradlew test; flutter test; sbt test
        bazel test //...; zig build test; npx cypress run; nox"""
    others = "node app.js; node app.js --test; node --test-only-this; rails db:drop; php artisan migrate; avahi-browse"
    for lines, kind in ((runners, "test"), (others, "command")):
        for line in lines.replace("\n", ";").split(";"):
            assert kind_of(Shell(line.strip())) == kind, line


def test_the_shipped_forecast(step):
    assert step(SEARCHED).small
    assert not step([*SEARCHED, done(Write("a.py", "x")), done(Shell("git commit -am done"))]).small


def test_what_stays_large(step):
    assert not step(SEARCHED, level="auto").small
    assert not step(SEARCHED, tier_small="").small
    for calls in ([done(Read("a.py"), failed=True)], [done(Shell("pytest | tail"), "2 failed, 9 passed")]):
        assert step(calls) == step([*calls, *SEARCHED], fresh=2) == (False, "a call has just failed", None)
    assert step([done(Shell("cat log"), "error: old news")]).probability


def test_another_model_is_asked(step, stand_in):
    calls, model = [done(Shell("curl -u me:hunter2 example.test"), "fine")], (stand_in.url,)
    for chance, small in ((0.95, True), (0.6, False)):
        stand_in.leaning = {"routine": [1 - chance, chance]}
        assert step(calls, model=model).small is small
    assert "hunter2" not in json.dumps(stand_in.requests[0].body)
    stand_in.leaning, stand_in.usual = {"routine": [0, 1]}, Reply(status=400)
    assert not step(calls, model=model).small


def test_fitting_learns_what_follows_what():
    read, wrote = done(Read("a.py")), done(Write("a.py", ""))
    forecast = Forecast(fit([Step("a", SEARCHED, read), Step("a", [wrote], None)] * 200), 0.5)
    assert forecast.chance("a", SEARCHED) > 0.8 > 0.2 > forecast.chance("a", [wrote])
