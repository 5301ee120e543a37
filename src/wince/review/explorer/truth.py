"""Asks which option was right."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from wince.decision.questions import Choice
from wince.ledger.judgments import Judgment
from wince.review.explorer import views


class WhichWasRight(ModalScreen[str]):
    """Offers every option but the one that was answered."""

    DEFAULT_CSS = """
    WhichWasRight { align: center middle; }
    WhichWasRight > Vertical { width: 80%; height: auto; border: round $primary; background: $surface; }
    WhichWasRight Static { padding: 0 2; max-height: 3; }
    WhichWasRight OptionList { height: auto; max-height: 14; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss"), Binding("q", "app.quit")]

    def __init__(self, judgment: Judgment) -> None:
        super().__init__()
        self._question = question = judgment.question
        likeliest = [option for option, _ in views.by_probability(judgment)]
        ordered = likeliest if isinstance(question, Choice) else question.options
        self._options = [option for option in ordered if option != judgment.answer]

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(Text(views.asked(self._question), "bold"))
            yield Static("Which was right? Enter records it, and Escape goes back.")
            yield OptionList(*(Text(views.described(self._question, option)) for option in self._options))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._options[event.option_index])
