"""The explorer's screen and keys."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import Screen
from textual.widgets import DataTable, Footer, Static

from wince.decision.questions import Noul
from wince.evidence import outcomes
from wince.evidence.opening import LedgerError, shared_ledger
from wince.ledger import judgments
from wince.ledger.judgments import Judgment
from wince.ledger.outcomes import Source
from wince.review.explorer import views
from wince.review.explorer.listing import HOW_TO_GET_ROWS, PAGE, Filter
from wince.review.explorer.plot import plot
from wince.review.explorer.truth import WhichWasRight
from wince.storage import WinceError

_AGENTS_SHELL = "This is an agent's shell, so outcomes are recorded as the agent's and do not count."


class Rows(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]


class Browser(Screen[None]):
    DEFAULT_CSS = """
    #heading { background: $panel; padding: 0 1; }
    Rows { height: 1fr; overflow-x: hidden; }
    #details { height: 1fr; max-height: 14; border-top: solid $primary; }
    #details Horizontal { height: auto; }
    #story, #verdict { width: 1fr; padding: 0 1; }
    #notice { padding: 0 1; height: auto; color: $warning; }
    #chart { height: 1fr; padding: 0 1; display: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "resolve(True)", "yes"),
        Binding("n", "resolve(False)", "no"),
        Binding("m", "model", "model"),
        Binding("p", "provenance", "provenance"),
        Binding("u", "unresolved", "unresolved"),
        Binding("r", "reload", "reload"),
        Binding("tab", "plot", "plot"),
        Binding("q", "app.quit", "quit"),
        Binding("shift+down", "read_on(1)", show=False),
        Binding("shift+up", "read_on(-1)", show=False),
    ]

    def __init__(self, home: Path, source: Source) -> None:
        super().__init__()
        self._home, self._source, self._ledger = home, source, shared_ledger(home)
        self._filter, self._total, self._resolved = Filter(), 0, 0
        self._loaded: list[Judgment] = []
        self._has_more = self._plotting = False
        self._table = Rows(cursor_type="row")

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        yield self._table
        with VerticalScroll(id="details"), Horizontal():
            yield Static(id="story")
            yield Static(id="verdict")
        with VerticalScroll(id="chart"):
            yield Static(id="plot")
        yield Static(id="notice")
        yield Footer()

    def on_mount(self) -> None:
        for name, width in views.COLUMNS.items():
            self._table.add_column(name, width=width, key=name)
        self._table.focus()
        self.action_reload()
        if self._source == "agent":
            self._tell(_AGENTS_SHELL)

    def on_data_table_row_highlighted(self) -> None:
        if self._has_more and self._table.cursor_row >= len(self._loaded) - PAGE // 2:
            with self._reporting_faults():
                self._add(self._filter.page(self._ledger, self._loaded[-1].number))
        self._show_selected()

    def action_model(self) -> None:
        with self._reporting_faults():
            self._apply(self._filter.next_model(self._ledger))

    def action_provenance(self) -> None:
        with self._reporting_faults():
            self._apply(self._filter.next_provenance(self._ledger))

    def action_unresolved(self) -> None:
        with self._reporting_faults():
            self._apply(replace(self._filter, unresolved=not self._filter.unresolved))

    def action_reload(self) -> None:
        with self._reporting_faults():
            self._apply(self._filter)

    def action_plot(self) -> None:
        chart, self._plotting = self.query_one("#chart"), not self._plotting
        chart.display = self._plotting
        self._table.display = self.query_one("#details").display = not self._plotting
        self.set_focus(chart if self._plotting else self._table)
        self._tell("")
        with self._reporting_faults():
            self._show_plot()

    def action_read_on(self, lines: int) -> None:
        self.query_one("#details").scroll_relative(y=lines, animate=False)

    def action_resolve(self, yes: bool) -> None:
        if self._plotting or not self._loaded:
            return
        judgment = self._loaded[row := self._table.cursor_row]
        if isinstance(judgment.question, Noul):
            self._record(row, "true" if yes else "false")
        elif yes:
            self._record(row, judgment.answer)
        else:
            self.app.push_screen(WhichWasRight(judgment), lambda option: self._record(row, option))

    def _record(self, row: int, option: str | None) -> None:
        """The row stays, whatever the filter, so that a slip can be corrected."""
        if option is None:
            return
        before = self._loaded[row]
        with self._reporting_faults():
            done = outcomes.report(self._home, before.id, option, self._source)
            self._loaded[row] = after = judgments.find(self._ledger, before.id) or before
            self._resolved += before.outcome is None and after.outcome is not None
            for column, cell in zip(views.COLUMNS, views.cells(after), strict=True):
                self._table.update_cell(after.id, column, cell)
            self._tell(" ".join([_AGENTS_SHELL] if self._source == "agent" else done.warnings))
            self._show_heading()
            self._show_selected()

    def _apply(self, wanted: Filter) -> None:
        page, (self._total, self._resolved) = wanted.page(self._ledger), wanted.counts(self._ledger)
        self._filter, self._loaded = wanted, []
        self._table.clear()
        self._add(page)
        self._tell("")
        self._show_heading()
        self._show_selected()
        self._show_plot()

    def _add(self, page: list[Judgment]) -> None:
        self._loaded += page
        self._has_more = len(page) == PAGE
        for judgment in page:
            self._table.add_row(*views.cells(judgment), key=judgment.id)

    def _show_heading(self) -> None:
        self._show("heading", views.heading(self._filter, self._total, self._resolved))

    def _show_selected(self) -> None:
        if self._loaded:
            judgment = self._loaded[self._table.cursor_row]
            story, verdict = views.story(judgment), views.verdict(judgment)
        elif self._filter == Filter():
            story, verdict = Text(f"No judgments yet. {HOW_TO_GET_ROWS}"), Text()
        else:
            story, verdict = Text("No judgments match. Change the filter with m, p and u."), Text()
        self._show("story", story)
        self._show("verdict", verdict)
        self.query_one("#details").scroll_home(animate=False)

    def _show_plot(self) -> None:
        if self._plotting:
            self._show("plot", plot(self._filter.bins(self._ledger)))

    def _tell(self, notice: str) -> None:
        self._show("notice", Text(views.plain(notice)))
        self.query_one("#notice").display = bool(notice)

    def _show(self, name: str, text: Text) -> None:
        self.query_one(f"#{name}", Static).update(text)

    @contextlib.contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        """A busy or cleaned ledger is no reason to lose one's place."""
        try:
            yield
        except (sqlite3.Error, WinceError) as error:
            self._tell(f"That was not done: {error if isinstance(error, WinceError) else LedgerError(error)}.")


class Explorer(App[None]):
    TITLE = "wince judgments"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, home: Path, source: Source) -> None:
        super().__init__()
        self._data_home, self._source = home, source

    def get_default_screen(self) -> Browser:
        return Browser(self._data_home, self._source)
