"""Progress bars on standard error."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

Progress = Callable[[str, int, int], None]
"""Told what is being done, how far it is, and the total."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Nothing is imported or drawn until there is progress to show."""
    with ExitStack() as stack:

        @cache
        def bars() -> "rich.progress.Progress":
            from rich.console import Console
            from rich.progress import Progress

            return stack.enter_context(Progress(console=Console(stderr=True), redirect_stdout=False))

        task = cache(lambda what: bars().add_task(what))
        yield lambda what, done, total: bars().update(task(what), completed=done, total=total)
