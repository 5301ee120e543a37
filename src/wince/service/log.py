"""The daemon's log."""

import logging
from pathlib import Path

_MAX_BYTES = 1_000_000


def start_log(home: Path) -> None:
    file = home / "daemon.log"
    try:
        mode = "w" if file.exists() and file.stat().st_size > _MAX_BYTES else "a"
        logging.basicConfig(filename=file, filemode=mode, format="%(asctime)s %(message)s")
    except OSError:  # the daemon is of use on a read-only disk too
        logging.disable()


def log_fault(error: Exception) -> None:
    import traceback

    from wince.redact import redact

    logging.getLogger("wince").error("%s", redact("".join(traceback.format_exception(error, limit=-8))))
