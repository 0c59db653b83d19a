"""The contact network: plain convolutions over each view, then more of them along time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.contacts.examples import HEIGHT, MOTION
from vision.perceive import contact_view as view

FEATURES = 96
_WIDTH = 80
_CHANGE_GAIN = 5.0  # makes a tremor of a fraction of a pixel plain


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = _conv(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class FrameEncoder(nn.Module):  # type: ignore[misc]
    """From a view and the one before it, each BGR in units of the later one's mean brightness."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_conv(6, 16, 2), _conv(16, 24, 2))
        self.fine_body = _conv(24, 24)
        self.coarse = _conv(24, 48, 2)
        self.coarse_body = _conv(48, 48)
        self.whole = nn.Sequential(_conv(48, 64, 2), nn.Conv2d(64, FEATURES, (4, 3)), nn.ReLU())

    def forward(self, now: Tensor, before: Tensor) -> Tensor:
        return self.whole(self.cells(now, before))

    def cells(self, now: Tensor, before: Tensor) -> Tensor:
        features = self.fine(torch.cat([now - 1, torch.tanh(_CHANGE_GAIN * (now - before))], dim=1))
        features = self.coarse(features + self.fine_body(features))
        return features + self.coarse_body(features)


class WindowReader(nn.Module):  # type: ignore[misc]
    """From the frames' features and steps, side by side in a picture one row high, to their outputs."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(FEATURES + 2, _WIDTH, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(_WIDTH, _WIDTH, (1, 3), padding=(0, reach), dilation=(1, reach), bias=False),
                nn.BatchNorm2d(_WIDTH),
                nn.ReLU(inplace=True),
                nn.Conv2d(_WIDTH, _WIDTH, 1),
            )
            for reach in (1, 2, 4, 8, 3, 1)
        )
        self.last = nn.Conv2d(_WIDTH, HEIGHT + 1, 1)

    def forward(self, window: Tensor) -> Tensor:
        features = self.first(window)
        for block in self.blocks:
            features = features + block(features)
        return self.last(features)


class Network(nn.Module):  # type: ignore[misc]
    """Both parts, and the layers that give the hints."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.reader = FrameEncoder(), WindowReader()
        self.masks = nn.Sequential(nn.Conv2d(48, 3 * 4, 1), nn.PixelShuffle(2))
        self.motion = nn.Linear(FEATURES, MOTION.stop - MOTION.start)

    def forward(self, views: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """`views` are by hand, frame, row, column and colour. Returns answers and masks, as in `Example`."""
        light = views[:, 1:].mean(dim=(2, 3, 4), keepdim=True) + view.DARK_LEVELS
        now, before = (
            (each / light).flatten(0, 1).permute(0, 3, 1, 2) for each in (views[:, 1:], views[:, :-1])
        )
        cells = self.encoder.cells(now, before)
        features = self.encoder.whole(cells).reshape(*steps.shape, FEATURES)
        # The ones tell a window's frames from the zeros that pad its ends.
        window = torch.cat([features, steps[..., None] - 1, torch.ones_like(steps)[..., None]], dim=2)
        outputs = self.reader(window.permute(0, 2, 1)[:, :, None])[:, :, 0].permute(0, 2, 1)
        masks = self.masks(cells).permute(0, 2, 3, 1).unflatten(0, steps.shape)
        return torch.cat([outputs, self.motion(features)], dim=2), masks

    def losses(
        self, views: Tensor, steps: Tensor, answers: Tensor, weights: Tensor, masks: Tensor, races: Tensor
    ) -> dict[str, Tensor]:
        """`races` averages each race's leads into log odds that the first was first."""
        outputs, said_masks = (each.float() for each in self(views.float(), steps.float()))
        errors = (
            functional.binary_cross_entropy_with_logits(outputs, answers.clamp(0, 1), reduction="none")
            * weights
        )
        misses = functional.smooth_l1_loss(outputs, answers, beta=0.1, reduction="none") * weights
        odds = races @ outputs[..., view.LEAD].flatten()
        return {
            "down": 3 * errors[..., view.DOWN].mean(),
            "seen": 0.3 * errors[..., view.SEEN].mean(),
            "under": 0.7 * errors[..., view.UNDER].mean(),
            "pads": 0.7 * misses[..., view.PADS].mean(),
            "order": 1.2 * functional.softplus(-odds).sum() / len(outputs),
            "height": misses[..., HEIGHT].mean(),
            "motion": 3 * misses[..., MOTION].mean(),
            "masks": 4 * functional.binary_cross_entropy_with_logits(said_masks, masks),
        }


class CloseReader(nn.Module):  # type: ignore[misc]
    """From a close view to the log odds that the hand from the left lies underneath, and so was first."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            _conv(4, 16, 2),
            _Residual(16),
            _conv(16, 32, 2),
            _Residual(32),
            _Residual(32),
            _conv(32, 64, 2),
            _Residual(64),
            _Residual(64),
        )
        self.whole = nn.Sequential(_conv(64, 64, 2), nn.Conv2d(64, 64, 4), nn.ReLU(), nn.Conv2d(64, 1, 1))
        self.masks = nn.Sequential(nn.Conv2d(64, 4 * 4, 1), nn.PixelShuffle(2))

    def forward(self, views: Tensor) -> Tensor:
        return self.whole(self.stages(views))

    def losses(self, views: Tensor, is_left_first: Tensor, masks: Tensor) -> dict[str, Tensor]:
        cells = self.stages(views)
        odds, said_masks = self.whole(cells).flatten().float(), self.masks(cells).permute(0, 2, 3, 1).float()
        return {
            "order": functional.binary_cross_entropy_with_logits(odds, is_left_first),
            "masks": 5 * functional.binary_cross_entropy_with_logits(said_masks, masks),
        }
