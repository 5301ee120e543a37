"""Remakes docs/terminal.png and docs/report.png from what the real program prints and writes. It needs Chromium."""

import io
import shutil
import subprocess
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from benchmarks import demo_session
from benchmarks.stage import WINCE, environment, scratch_home, wince_hook

DOCS = Path(__file__).parents[1] / "docs"
_COLUMNS, _COLOURS = 120, 256
_FRAME = """<body style="margin: 0"><pre style="display: inline-block; margin: 0; padding: 18px 22px;
color: {foreground}; background: {background}; font: 14px/1.35 'DejaVu Sans Mono', monospace">{code}</pre>"""


def chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def _terminal(home: Path, project: Path) -> str:
    console = Console(record=True, width=_COLUMNS, file=io.StringIO())
    variables = environment(home) | {"FORCE_COLOR": "1", "TERM": "xterm"}
    for command in ("stats", "why"):
        printed = subprocess.check_output([WINCE, command], cwd=project, env=variables, text=True)
        console.print(Text.assemble("\n" if command == "why" else "", ("$ ", "green"), (f"wince {command}", "bold")))
        console.print(Text.from_ansi(printed.rstrip()))
    return console.export_html(theme=MONOKAI, code_format=_FRAME, inline_styles=True)


def _save(page: Page, bottom: str, name: str, margin: int = 0) -> None:
    """Down to an element's end. A palette keeps the file small."""
    box = page.locator(bottom).first.bounding_box()
    assert box
    clip = {"x": 0, "y": 0, "width": 2 * box["x"] + box["width"], "height": box["y"] + box["height"] + margin}
    picture = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=clip))).convert("RGB")
    picture.quantize(_COLOURS, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(DOCS / name, optimize=True)
    print(f"Wrote docs/{name}")


def main() -> None:
    if not (program := chromium()):
        raise SystemExit("No Chromium was found on PATH. Install it, for example with `apt-get install chromium`.")
    with scratch_home() as home, sync_playwright() as playwright:
        with wince_hook(home) as hook:
            demo_session.play(hook, home / "parsers")
        subprocess.check_output([WINCE, "report", "--html"], cwd=home, env=environment(home))
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1150, "height": 800}, device_scale_factor=1.5)
        page.set_content(_terminal(home, home / "parsers"))
        _save(page, "pre", "terminal.png")
        page.goto((home / "wince-report.html").as_uri())
        page.locator("#near-misses a").first.click()
        page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
        _save(page, "#player", "report.png", margin=14)


if __name__ == "__main__":
    main()
