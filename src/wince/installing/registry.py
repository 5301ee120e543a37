"""The hosts that Wince can be put into. A host's name is its flag, as in `wince init --claude`."""

from wince.installing import claude_code, codex, pi
from wince.installing.installer import Installer

DEFAULT = "claude"
HOSTS: dict[str, Installer] = {
    "claude": claude_code,
    "codex": codex,
    "pi": pi,
}
