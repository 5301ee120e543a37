"""`wince launcher`, which adapters run when `wince init` has not been, or Wince has moved since."""

from wince.service.launcher import install
from wince.storage import data_home


def launcher() -> None:
    """Write the file that leads hooks to this Wince."""
    install(data_home())
