import sys
from typing import Annotated

import typer

from wince.storage import data_home


def show(
    archive_id: Annotated[str, typer.Argument(metavar="ID", help="From the trimmed output. Its start is enough.")],
    lines: Annotated[str | None, typer.Option(metavar="A-B", help="Only these lines: 40-90, 40-, -90 or 40.")] = None,
    grep: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Only lines that match a regular expression, with numbers.")
    ] = None,
) -> None:
    """Print the whole of a trimmed or collapsed output.

    Its secrets are redacted.

    Example:
    $ wince show a206f976e851 --grep FAILED
    """
    from wince.context.archive import Archive
    from wince.context.excerpt import excerpt

    sys.stdout.write(excerpt(Archive(data_home()).read(archive_id), lines, grep))
