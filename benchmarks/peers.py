"""The guards that Wince is compared with, installed in a scratch folder."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[1] / ".peers"
SAFETY_NET, NAH = "cc-safety-net@2.4.5", "nah==0.11.0"


def install() -> dict[str, str]:
    """Each peer's PreToolUse command."""
    commands = {}
    script, program = FOLDER / "node_modules/cc-safety-net/dist/bin/cc-safety-net.js", FOLDER / "venv/bin/nah"
    if shutil.which("npm"):
        if not script.exists():
            options = ["--prefix", str(FOLDER), "--no-package-lock", "--ignore-scripts", "--silent"]
            subprocess.run(["npm", "install", *options, SAFETY_NET], check=True)
        commands["cc-safety-net"] = f"node {shlex.quote(str(script))} hook --coding-cli"
    else:
        print("Skipping cc-safety-net and the time ratios: npm is not installed.")
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / "venv"], check=True)
        subprocess.run([FOLDER / "venv/bin/pip", "install", "-q", NAH], check=True)
    return commands | {"nah": f"{shlex.quote(str(program))} _claude-hook"}
