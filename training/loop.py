"""The training loop. Started again with the same run folder, it goes on from its checkpoint."""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from training.encoder import Encoder
from training.optimiser import Muon

_WARM_UP_STEPS, _CHECKPOINT_STEPS = 20, 50
Batch = TypeVar("Batch")


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("run", type=Path, help="the folder for the checkpoint")
    parser.add_argument("--steps", type=int, required=True, help="batches of about 16")
    parser.add_argument("--rate", type=float, default=7e-4)
    parser.add_argument("--start", type=Path, help="an exported adapter to go on from")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_flush_denormal(True)
    return arguments


def _half_precision() -> torch.autocast:
    """A fifth quicker where the processor has bfloat16, and far slower where it has not."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def train(
    model: Encoder, steps: Sequence[Batch], loss_of: Callable[[Batch], Tensor], arguments: argparse.Namespace
) -> None:
    arguments.run.mkdir(parents=True, exist_ok=True)
    optimiser, checkpoint, first = Muon(model.parameters()), arguments.run / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.momenta, first = saved["momenta"], saved["step"]
    elif arguments.start:
        model.start_from(arguments.start)
    losses, started = [], time.monotonic()
    for step, batch in enumerate(steps[first:], first + 1):
        with _half_precision():
            loss = loss_of(batch)
        loss.backward()
        with _half_precision():
            optimiser.step(arguments.rate * min(step / _WARM_UP_STEPS, 1 - (step - 1) / len(steps)))
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == len(steps):
            torch.save({"model": model.state_dict(), "momenta": optimiser.momenta, "step": step}, f"{checkpoint}.new")
            Path(f"{checkpoint}.new").replace(checkpoint)
            print(f"step {step}: loss {sum(losses) / len(losses):.3f}, {time.monotonic() - started:.0f} s", flush=True)
            losses = []
