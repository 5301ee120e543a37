"""The page in a real browser."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import stage
from benchmarks.pictures import chromium
from tests.review.viewing import run, viewer_fixture

wince = viewer_fixture()
MARKUP = '</script></pre><img src=x onerror="window.hit=1"><script>window.hit=1</script>{{7*7}}&amp;'


@pytest.fixture(scope="module")
def browser():
    if not (program := chromium()):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH; install it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, wince, project):
    """A page may fetch nothing but itself, and must log no error, which a breach of its policy would."""
    faults, pages = [], []

    def open_page(**options):
        wince("report", "--html")
        address, page = (project / "wince-report.html").as_uri(), browser.new_page(**options)
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def test_markup_stays_text_even_without_the_policy(opened, new_hook, home):
    chat = stage.Conversation(new_hook(), stage.make_project(home / "<img src=x onerror=hit=1>", {}, {}))
    chat.say(f"never echo {MARKUP} again")
    chat.shell(f"git push --force origin main # {MARKUP}")
    for _ in range(3):
        run(chat, f"echo '{MARKUP}{'wide' * 60}'", "the same")
    chat.propose("Write", {"file_path": "<img src=x onerror=hit=1>.py", "content": MARKUP})
    page = opened(bypass_csp=True, viewport={"width": 360, "height": 700}, color_scheme="dark")
    for part in ("article:visible pre", "article:visible blockquote", "#near-misses", "#dead-weight", "#loops"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("#session")).to_contain_text("~/<img src=x onerror=hit=1>")
    assert page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [None, 0, 1]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 20, 25)"


def test_sessions_play_step_by_step(opened, chat, new_hook, project):
    stage.Conversation(new_hook(), project).shell("git clean -fdx")
    chat.say("never reset")
    for number in range(45):
        run(chat, f"gh issue view {number}", "plain words " * 400)
    chat.shell("git reset --hard")
    page = opened()
    step, call = page.locator("article:visible"), page.locator("article:visible pre")
    expect(call).to_have_text("gh issue view 0")
    plain, lean = (page.locator(f"polyline.{name}").first.get_attribute("points").split() for name in ("plain", "lean"))
    assert len(plain) == len(lean) == 45
    assert plain[0] == lean[0]
    assert float(plain[-1].split(",")[1]) < float(lean[-1].split(",")[1])

    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text("2 of 46")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(call).not_to_have_text("gh issue view 1")
    page.locator("#stop").press("Enter")
    for part in ("git reset --hard", "never reset", "forbids 1.00", " ms at "):
        expect(step).to_contain_text(part)
    page.locator("#session").select_option(index=1)
    expect(call).to_have_text("git clean -fdx")
    page.locator("#near-misses a").first.click()
    expect(call).to_have_text("git reset --hard")


def test_the_price_can_be_changed(opened, wince, chat):
    run(chat, "cat notes.txt", "plain words " * 400)
    page = opened()
    for price in (3, 15):
        page.locator("#price").fill(str(price))
        dollars = wince.json("report", "--price", price)["projection"][0]["dollars"]["cached"]
        expect(page.locator("[data-tokens]").first).to_have_text(f"${dollars:,.2f}")


def test_an_empty_report_says_what_to_do(opened):
    expect(opened().locator("#summary")).to_contain_text("wince init")
