from wince.context.archive import Archive
from wince.events import CallFinished


def trimmed(result: CallFinished, archive: Archive, hard: bool) -> str | None:
    """None if it is best left as it is."""
    return None
