"""Muon for low-rank adapters: momentum whose directions are evened out before each step."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from training.encoder import RANK

_MOMENTUM = 0.9
# Coefficients of the quintic Newton-Schulz iteration, as published with Muon.
_A, _B, _C = 3.4445, -4.775, 2.0315


def _orthogonalised(update: Tensor) -> Tensor:
    wide = update if update.shape[0] < update.shape[1] else update.T
    wide = wide / (wide.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        wide = _A * wide + (_B * gram + _C * gram @ gram) @ wide
    return wide if update.shape[0] < update.shape[1] else wide.T


class Muon:
    """The classifier, too narrow to be evened out, gets steps scaled as in Adam."""

    def __init__(self, parameters: Iterable[nn.Parameter]) -> None:
        self.parameters = list(parameters)
        self.momenta = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.squares: dict[int, Tensor] = {}

    @torch.no_grad()
    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters, 1.0)
        for number, (parameter, momentum) in enumerate(zip(self.parameters, self.momenta, strict=True)):
            gradient, parameter.grad = parameter.grad, None
            assert gradient is not None
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            if parameter.ndim == 2 and min(parameter.shape) >= RANK:
                update = _orthogonalised(gradient.lerp(momentum, _MOMENTUM)) * 0.3 * max(parameter.shape) ** 0.5
            else:
                square = self.squares.setdefault(number, gradient**2).lerp_(gradient**2, 0.02)
                update = 0.5 * momentum / (square.sqrt() + 1e-8)
            parameter.sub_(update, alpha=rate)
