"""`wince serve` and `wince mcp`."""

import os
import socket
from typing import Annotated

import typer

from wince.addresses import is_loopback
from wince.cli.common import Model, Timeout, calibration_option, model_option, warn
from wince.storage import WinceError, data_home

_LOCAL_AT_ONCE, _HOSTED_AT_ONCE = 2, 16


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8787,
    host: Annotated[str, typer.Option(help="Any address but loopback needs a key.")] = "127.0.0.1",
    key: Annotated[str, typer.Option(envvar="WINCE_SERVE_KEY", help="What clients must send as a Bearer token.")] = "",
    model: Annotated[
        list[str] | None, model_option("A model or chain to serve. Repeat it for more; the first is the default.")
    ] = None,
    timeout: Timeout = None,
    calibration: Annotated[str | None, calibration_option("For requests that name none in x_calibration.")] = None,
    max_bytes: Annotated[int, typer.Option(min=1, metavar="N", help="The largest body, unpacked.")] = 2_000_000,
    max_queue: Annotated[int, typer.Option(min=0, metavar="N", help="How many requests may wait.")] = 64,
) -> None:
    """Answer typed questions over HTTP, in the System One protocol."""
    if not is_loopback(host) and not key.strip():
        raise WinceError(f"{host} is not loopback, so it needs a key. Set WINCE_SERVE_KEY, or give --key")
    import uvicorn

    from wince.asking import Asker
    from wince.models.hosted.providers import is_hosted, shown
    from wince.service import http

    if calibration is not None:
        from wince.evidence import calibrations

        calibrations.load(data_home(), calibration)  # so that a wrong name fails now, and not at each request
    asker = Asker(model[0] if model else None, timeout, "http", calibration)
    served = {http.DEFAULT: asker.default} | {shown(name): (name,) for name in asker.default}
    served |= {",".join(map(shown, chain)): chain for chain in map(asker.resolve, model or [])}
    chains = {name: asker.chain(models) for name, models in served.items()}
    if not chains[http.DEFAULT].usable:
        raise WinceError("; ".join(chains[http.DEFAULT].problems))
    for warning in (*asker.settings.warnings, *{one for chain in chains.values() for one in chain.problems}):
        warn(warning)
    at_once = _HOSTED_AT_ONCE if is_hosted(asker.default[0]) else _LOCAL_AT_ONCE
    application = http.application(asker, chains, key.strip(), max_bytes, max_queue, at_once)
    with _listen(host, port) as listener:
        warn(f"serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(application, log_level="warning", lifespan="off")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise WinceError(f"cannot listen on {host} port {port} ({cause}). Choose another --port or --host") from None
    # Connections inherit this. Without it, each reply on a kept connection waits some 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def mcp(
    model: Model = None,
    timeout: Timeout = None,
    daemon: Annotated[bool, typer.Option("--daemon", help="Share the daemon's copy of each local model.")] = False,
    dialog: Annotated[bool, typer.Option("--dialog", help="Also put the guard's questions to you, in Codex.")] = False,
) -> None:
    """Offer typed questions to an agent, as MCP tools.

    The agent starts it, and speaks to it on standard input and output.
    """
    from wince.asking import Asker
    from wince.service.mcp import server
    from wince.service.shared_models import SharingAsker

    server.serve(lambda: (SharingAsker if daemon else Asker)(model, timeout, "mcp"), dialog)
