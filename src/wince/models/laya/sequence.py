"""A question and a state as one row of tokens. The wording and the budgets are Laya's: it was trained on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tokenizers import Tokenizer

from wince.decision.model import TooLongError
from wince.decision.questions import Question, Text, as_text
from wince.models.laya.manifest import RowFormat

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

_NOUL_DEFAULTS = {"false": "no, the statement does not hold", "true": "yes, the statement holds"}
# Counted with the option's marker.
_LONGEST_OPTION, _SHORTEST_OPTION = 49, 4
_INSTRUCTION_RESERVE, _SHORTEST_INSTRUCTION = 16, 8


@dataclass(frozen=True)
class State:
    tokens: list[int]
    keeps_end: bool
    """An array is taken to be a conversation, whose latest turns count most."""


@dataclass(frozen=True)
class Row:
    tokens: list[int]
    markers: list[int]
    """Where each option starts. Its logit is read there."""
    losses: list[str]
    """What had to be cut, in words."""


def load_tokenizer(file: Path) -> "CompiledTokenizer":
    """Without padding or truncation, which a saved tokenizer remembers from its last use."""
    try:
        tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # before version 1, the library raises nothing narrower
        raise ValueError(f"{file.name} is not a tokenizer ({error})") from None
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, None
        return tokenizer.compile()
    # transformers holds an environment below version 1, where a tokenizer encodes without being compiled.
    older: Any = tokenizer
    older.no_padding()
    older.no_truncation()
    return cast("CompiledTokenizer", older)


def _option_texts(question: Question) -> Iterator[str]:
    for name, description in zip(question.options, map(as_text, question.descriptions), strict=True):
        if question.type == "score":
            yield f"level {name}: {description}"
        elif question.type == "noul":
            yield f"{name}: {description or _NOUL_DEFAULTS[name]}"
        else:
            yield f"{name}: {description}" if description else name


class RowWriter:
    def __init__(self, tokenizer_file: Path, form: RowFormat) -> None:
        self._tokenizer, self._form = load_tokenizer(tokenizer_file), form

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text.replace(self._form.marker_text, " "), add_special_tokens=False).ids

    def state(self, state: Text) -> State:
        return State(self._encode(as_text(state)), isinstance(state, list | tuple))

    def row(self, state: State, question: Question) -> Row:
        form, asked = self._form, self._question(question)
        if asked.markers[-1] >= form.max_tokens:
            fitting = sum(marker < form.max_tokens for marker in asked.markers)
            raise TooLongError(
                f"only {fitting} of its {len(asked.markers)} options fit in Laya's {form.max_tokens} tokens. "
                "Offer fewer options, or use another model"
            )
        total = len(state.tokens)
        room = min(total, max(0, form.max_tokens - len(asked.tokens) - 1))
        kept = state.tokens[total - room :] if state.keeps_end else state.tokens[:room]
        part = f"only the {'last' if state.keeps_end else 'first'} {room}" if room else "none"
        losses = [f"read {part} of the state's {total} tokens"] if room < total else []
        return Row([*asked.tokens, *kept, form.separator][: form.max_tokens], asked.markers, losses + asked.losses)

    def _question(self, question: Question) -> Row:
        form, losses = self._form, []
        whole = [[form.marker, *self._encode(f" {text}")] for text in _option_texts(question)]
        options, share = [option[:_LONGEST_OPTION] for option in whole], form.question_tokens - _INSTRUCTION_RESERVE
        if sum(map(len, options)) > share:
            options = [option[: max(_SHORTEST_OPTION, share // len(options))] for option in options]

        instruction = self._encode(f"{question.type} question: {as_text(question.instructions)}")
        room = max(_SHORTEST_INSTRUCTION, form.question_tokens - sum(map(len, options)))
        if room < len(instruction):
            losses.append(f"read only the first {room} of the instructions' {len(instruction)} tokens")

        tokens, markers, shortened = [form.start, *instruction[:room], form.separator], [], 0
        for option, uncut in zip(options, whole, strict=True):
            markers.append(len(tokens))
            tokens += option
            shortened += len(option) < len(uncut) or len(tokens) > form.max_tokens
        if shortened:
            losses.append(f"cut {shortened} of the {len(options)} options short")
        if (distinct := len(set(map(tuple, options)))) < len(options):
            losses.append(f"saw only {distinct} different texts among the {len(options)} options")
        return Row([*tokens, form.separator], markers, losses)
