"""Screens messages and tool results as they arrive."""

from wince.config.keys import Config
from wince.events import CallFinished, Edit, Patch, UserSpoke, Verdict, Write, merged
from wince.guard.session import Session, fingerprint
from wince.ledger.store import Ledger, Mark
from wince.redact import fragments, printable, redact
from wince.routing.injection.breaker import PAUSE_SECONDS, Breaker
from wince.routing.injection.marking import warning
from wince.routing.injection.scoring import Finding, Threat, by_keywords, by_model, suspects_of
from wince.storage import WinceError

_NEW_TEXTS_A_REQUEST = 3
_MARGIN_SECONDS = 0.15
"""A reading of the local model cannot be interrupted, so the last one has to start this early."""
_TOLD_OF_FAILURE = "the injection guard's model failed"


class Screen:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def message(self, event: UserSpoke, session: Session, config: Config, deadline: float) -> Verdict:
        return self._screen(event.text, None, session, config, deadline)

    def result(self, event: CallFinished, session: Session, config: Config, deadline: float) -> Verdict:
        if isinstance(event.action, Edit | Write | Patch):
            return Verdict()
        return self._screen(event.output, event.tool, session, config, deadline)

    def _screen(self, text: str, tool: str | None, session: Session, config: Config, deadline: float) -> Verdict:
        if not config.injection_guard or not text.strip():
            return Verdict()
        (threat, line), problem = self._finding(text, session, config, deadline - _MARGIN_SECONDS)
        told = Verdict(notice=_limited(problem) if problem and session.tell_once(_TOLD_OF_FAILURE) else "")
        if max(threat) < config.injection_threshold:
            return told
        is_injection = threat.injection >= config.injection_threshold
        score = threat.injection if is_injection else threat.harmful
        return merged(told, warning(tool, score, is_injection, line * is_injection, text.rstrip().count("\n") + 1))

    def _finding(self, text: str, session: Session, config: Config, deadline: float) -> tuple[Finding, str]:
        """With why the model has been given up, if it has. What keywords say is not stored: a model may yet read it."""
        key = fingerprint(config.model, text)
        if stored := self._ledger.marked(session.name, Mark.SCREENED, key):
            injection, harmful, line = stored.split()
            return Finding(Threat(float(injection), float(harmful)), int(line)), ""
        suspects = suspects_of(text, deadline)
        breaker = Breaker(self._ledger, session.name, f"screen failures {fingerprint(config.model)}")
        if config.model == ("none",) or breaker.is_open or not self._may_score_another(session):
            return by_keywords(suspects), ""

        from wince.models import names
        from wince.models.chain import Chain

        chain = None
        try:
            chain = Chain(names.configured(config.model), config.environment)
            with fragments.watching(text):
                found = by_model(suspects, chain, deadline)
        except WinceError as error:
            breaker.failed()
            return by_keywords(suspects), str(error) if breaker.is_open or not (chain and chain.usable) else ""
        breaker.answered()
        self._ledger.mark(session.name, Mark.SCREENED, key, " ".join(map(str, (*found.threat, found.line))))
        return found, ""

    def _may_score_another(self, session: Session) -> bool:
        """A prompt or a newly proposed call shows that the agent has made another request to its model."""
        request = f"{session.turn}/{session.calls}"
        counted_in, _, count = (self._ledger.marked(session.name, Mark.STATE, "screened") or "").partition(" ")
        scored = int(count) + 1 if counted_in == request else 1
        self._ledger.mark(session.name, Mark.STATE, "screened", f"{request} {scored}")
        return scored <= _NEW_TEXTS_A_REQUEST


def _limited(problem: str) -> str:
    return (
        f"Wince: the injection guard's model is not answering ({printable(redact(problem))[:300]})."
        f" Keywords alone screen text for now, and the model is tried again every {PAUSE_SECONDS} seconds."
    )
