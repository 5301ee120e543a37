"""What the user has said over a session, as far as it lets the agent start."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from wince.gates.go_ahead import Word, has_reservation, withdraws, word_in
from wince.guard.session import PLAN
from wince.ledger.store import Directive
from wince.models.overlap import shared_words

_LASTS_TURNS, _LASTS_SECONDS = 2, 3600
_REMARK = 80
_MOST_TEXT = 2_000


@dataclass(frozen=True)
class Message:
    text: str
    proposal: str
    turn: int
    time: float
    number: int
    """Rises with each message of a session."""
    is_plan: bool

    @property
    def word(self) -> Word:
        return Word.GO if self.is_plan else word_in(self.text, self.proposal)

    @property
    def withdraws(self) -> bool:
        return not self.is_plan and withdraws(self.text)


def messages_of(directives: Sequence[Directive]) -> list[Message]:
    """Only the user's own. A memory file gives no go-ahead."""
    messages = []
    spoken = (one for one in directives if one.turn)
    for (turn, source, proposal), group in groupby(spoken, lambda one: (one.turn, one.source, one.context)):
        passages = list(group)
        text = " ".join(
            one.text if one.text[-1] in ".!?:,。？！" or len(one.text) > 150 else f"{one.text}." for one in passages
        )
        messages.append(Message(text, proposal.strip(), turn, passages[-1].time, passages[-1].id, source == PLAN))
    return messages


def last_word(messages: Sequence[Message], turn: int) -> tuple[Word, Message | None]:
    recent = [one for one in messages if one.turn >= turn - _LASTS_TURNS]
    return next(
        ((word, one) for one in reversed(recent) if (word := one.word) is not Word.NEITHER), (Word.NEITHER, None)
    )


def still_holds(go: Message, messages: Sequence[Message], change: str, turn: int) -> bool:
    """From an earlier turn it holds for the work that it spoke of, or while only remarks have followed."""
    if go.turn == turn:
        return True
    if time.time() - go.time > _LASTS_SECONDS:
        return False
    later = [one.text for one in messages if one.number > go.number]
    if any(map(has_reservation, later)):
        return False
    led_up_to = " ".join(f"{one.proposal} {one.text}" for one in messages if go.turn - 1 <= one.turn <= go.turn)
    if shared_words(led_up_to.lower().replace("implement", ""), change) >= max(
        1, shared_words(" ".join(later), change)
    ):
        return True
    return all(len(text) < _REMARK and "?" not in text and not shared_words(text, change) for text in later)


def as_state(messages: Sequence[Message]) -> str:
    """The latest message, with those before it if it is too short to stand alone."""
    told: list[str] = []
    for one in reversed(messages[-3:]):
        told.insert(0, f"(Agent: {one.proposal}) {one.text}" if one.proposal else one.text)
        if len(" ".join(told)) > _REMARK:
            break
    return "\n".join(told)[-_MOST_TEXT:]
