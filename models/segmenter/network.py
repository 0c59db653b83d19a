"""A small U-Net of plain convolutions, which runs quickly on any processor."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.segmenter import channels
from vision.segmenter.channels import Label


def _conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):  # type: ignore[misc]
    """Takes BGR from -1 to 1, with sides that are multiples of 32."""

    def __init__(self) -> None:
        super().__init__()
        widths = (16, 24, 48, 80, 96)
        self.stem = _conv(3, widths[0], 2)
        self.down = nn.ModuleList(_conv(widths[n], widths[n + 1], 2) for n in range(4))
        self.body = nn.ModuleList(_conv(width, width) for width in widths[1:])
        self.narrow = nn.ModuleList(_conv(widths[n + 1], widths[n], kernel=1) for n in (3, 2, 1))
        self.up = nn.ModuleList([_conv(80, 80), _conv(48, 48), _conv(24, 32)])
        self.fine_head = nn.Conv2d(32, channels.CHANNELS, 1)
        # Long offsets are smooth, and are learnt sooner where the cells are coarse.
        self.coarse_head = nn.Conv2d(48, channels.CHANNELS, 1)

    def forward(self, image: Tensor) -> Tensor:
        features, skips = self.stem(image), []
        for down, body in zip(self.down, self.body, strict=True):
            features = down(features)
            features = features + body(features)
            skips.append(features)
        levels = []
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            features = up(functional.interpolate(narrow(features), scale_factor=2.0, mode="bilinear") + skip)
            levels.append(features)
        coarse = functional.interpolate(self.coarse_head(levels[1]), scale_factor=2.0, mode="bilinear")
        return self.fine_head(features) + coarse


def losses(output: Tensor, answer: Tensor) -> dict[str, Tensor]:
    """Both are batch x cells x cells x channels."""
    label = answer[..., 0].long()
    weights = torch.tensor([0.9, 1.4, 1.0, 0.9, 1.3, 1.3])
    hand, piece = label == Label.HAND, label >= Label.TOKEN
    limb = hand | (label == Label.ARM)
    hands, true_hands = output[hand], answer[hand]
    pieces, true_pieces = output[piece], answer[piece]

    def miss(found: Tensor, true: Tensor, part: slice) -> Tensor:
        return ((found[:, part] - true[:, part]).square().sum(1) + 1e-4).sqrt()

    def laplace(error: Tensor, log_error: Tensor) -> Tensor:
        """Teaches the offset, and also how far off it is likely to be."""
        return error * (-log_error.clamp(min=-3)).exp() + log_error.clamp(min=-3)

    # The fingers' own cells place the tip best, and are few.
    near_tip = 1 + 3 * (true_hands[:, channels.TO_TIP].norm(dim=1) < 1.2)
    tip = laplace(miss(hands, true_hands, channels.TO_TIP), hands[:, channels.TIP_LOG_ERROR])
    centre = laplace(miss(pieces, true_pieces, channels.TO_CENTRE), pieces[:, channels.CENTRE_LOG_ERROR])
    return {
        "label": 4
        * functional.cross_entropy(output[..., channels.LABELS].flatten(0, 2), label.flatten(), weights),
        "tip": (tip * near_tip).sum() / near_tip.sum(),
        "axis": 0.5 * miss(hands, true_hands, channels.HAND_AXIS).mean(),
        "forearm": miss(output[limb], answer[limb], channels.FOREARM).mean(),
        "centre": 0.4 * centre.mean(),
    }
