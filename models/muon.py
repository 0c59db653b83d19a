"""The optimiser of both networks."""

import torch
from torch import Tensor, nn


class Muon:
    """Muon (Jordan and others, 2024) for the convolutions, and AdamW for the rest.

    PyTorch's own Muon takes only matrices, and works in bfloat16, which is slow on a processor.
    """

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._kernels = [p for p in network.parameters() if p.dim() == 4 and p.shape[1:].numel() > 64]
        self._momenta = [torch.zeros_like(kernel) for kernel in self._kernels]
        others = [p for p in network.parameters() if all(p is not kernel for kernel in self._kernels)]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0)

    def step(self, rate: float) -> None:
        """`rate` is a share of the highest learning rate."""
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 5.0)
        self._adam.param_groups[0]["lr"] = 5e-3 * rate
        self._adam.step()
        for kernel, momentum in zip(self._kernels, self._momenta, strict=True):
            momentum.lerp_(kernel.grad, 0.07)
            update = _orthogonal(kernel.grad.lerp(momentum, 0.93).flatten(1)).reshape(kernel.shape)
            kernel.data.mul_(1 - 6e-4 * rate).sub_(update, alpha=0.02 * rate)
        self._network.zero_grad()


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps bring all singular values near one."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
