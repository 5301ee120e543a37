"""What the person answers to Wince's asks, as outcomes."""

from wince.events import CallProposed, Verdict
from wince.ledger.store import Ledger


def put(ledger: Ledger, call: CallProposed, guarded: Verdict) -> None:
    """The person is being asked about this call. `guarded` is the guard's own verdict; a gate may be the one asking."""


def answered(ledger: Ledger, session: str, call_id: str, approved: bool) -> None:
    """Called for every call that ran or was refused. Only those that were `put` have outcomes."""
