"""What a hand over a token is doing, from its landmarks and motion. models/README.md is the model's card."""

import json
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from vision.kinds import Array, UnusableInput

Form = Literal["three_fingers", "other_press", "hover", "carry"]
FORMS: tuple[Form, ...] = get_args(Form)
Features = tuple[float, ...]

PRESS_MODEL_FORMAT = 1  # of the weights' file, and of the features that they expect
POSE_FEATURES, MOTION_FEATURES = 20, 4
MAX_FILE_BYTES = 5_000_000  # hundreds of times the shipped weights
SURE = 0.9  # voiding a fair press is far worse than letting a sloppy one stand

KNUCKLES, MIDDLE_JOINTS, TIPS = [5, 9, 13, 17], [6, 10, 14, 18], [8, 12, 16, 20]  # index to little finger
THUMB_TIP = 4
MAX_FINGER_REACH = 3.0  # palm lengths; only landmarks that have collapsed go beyond


@dataclass(frozen=True)
class Motion:
    speed: float  # of the fingertips, in token widths a second
    rest_s: float  # how long they have stayed
    drop: float  # apparent size now / at the end of the approach; below 1 when lowered
    token_shift: float  # token widths that the token under them has moved

    def scaled(self) -> Features:
        """Capped where more says nothing new, so that no value lies outside what was trained on."""
        values = self.speed / 4, self.rest_s / 0.5, (self.drop - 1) / 0.1, self.token_shift
        return tuple(np.clip(values, -1, 1).tolist())


AT_REST = Motion(speed=0.0, rest_s=0.5, drop=0.96, token_shift=0.0)


def features(landmarks: Array, motion: Motion) -> Features:
    """The same for a hand that is turned, mirrored or scaled. MediaPipe's z is too loose to use."""
    points = in_hand_frame(landmarks)
    knuckles, tips = points[KNUCKLES], points[TIPS]
    reach = tips[:, 1] - knuckles[:, 1]
    pose = (
        reach,
        points[MIDDLE_JOINTS, 1] - knuckles[:, 1],
        np.diff(tips[:, 0]),
        np.diff(tips[:, 1]),
        points[THUMB_TIP],
        [np.linalg.norm(points[THUMB_TIP] - tips[0]), knuckles[3, 0] - knuckles[0, 0]],
        [np.ptp(reach[:3]), reach[:3].max()],
    )
    values = np.concatenate(
        [np.clip(np.concatenate(pose), -MAX_FINGER_REACH, MAX_FINGER_REACH), motion.scaled()]
    )
    return tuple(np.nan_to_num(values).round(3).tolist())


def in_hand_frame(landmarks: Array) -> Array:
    """21 x 2 in palm lengths from the wrist: x toward the little finger, y toward the knuckles."""
    points = (landmarks[:, 0] - landmarks[0, 0]) + 1j * (landmarks[:, 1] - landmarks[0, 1])
    points = points / (points[KNUCKLES[:3]].mean() or 1)
    side = 1 if points[KNUCKLES[3]].imag >= points[KNUCKLES[0]].imag else -1
    return np.column_stack([side * points.imag, points.real])


@dataclass(frozen=True, eq=False)
class PressModel:
    """A small neural network: weights and biases for each layer, with ReLU between and softmax after."""

    layers: tuple[tuple[Array, Array], ...]

    @classmethod
    def load(cls, path: Path | None = None) -> "PressModel":
        """The shipped model, or one that `python -m models.train` wrote."""
        source = path or resources.files("vision").joinpath("press_form.json")
        try:
            with source.open("rb") as file:
                stored = json.loads(file.read(MAX_FILE_BYTES))
            if stored["format"] > PRESS_MODEL_FORMAT:
                raise UnusableInput("model_newer", path=source)
            return cls(_checked(stored["layers"]))
        except OSError as error:
            raise UnusableInput("model_unreadable", path=source, cause=error.strerror) from error
        except (ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
            raise UnusableInput("not_a_model", path=source) from error

    def to_json(self) -> str:
        layers = [{"weights": w.round(4).tolist(), "biases": b.round(4).tolist()} for w, b in self.layers]
        return json.dumps({"format": PRESS_MODEL_FORMAT, "forms": FORMS, "layers": layers}) + "\n"

    def chances(self, features: Features) -> dict[Form, float]:
        values = np.array(features)
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        scores = values @ self.layers[-1][0] + self.layers[-1][1]
        odds = np.exp(scores - scores.max())
        return dict(zip(FORMS, (odds / odds.sum()).tolist(), strict=True))

    def is_bad_form(self, features: Features, sure: float = SURE) -> bool:
        """For a hand that is known to have landed. True only when sure, and never without landmarks."""
        return bool(features) and self.chances(at_rest(features))["other_press"] >= sure


def at_rest(features: Features) -> Features:
    """The same pose, lying still on a token."""
    return (*features[:POSE_FEATURES], *AT_REST.scaled())


def _checked(stored: list[dict[str, object]]) -> tuple[tuple[Array, Array], ...]:
    layers = tuple((np.array(each["weights"], float), np.array(each["biases"], float)) for each in stored)
    width = POSE_FEATURES + MOTION_FEATURES
    for weights, biases in layers:
        if weights.shape != (width, *biases.shape) or not np.isfinite(weights + biases).all():
            raise ValueError("the layers do not fit together")
        (width,) = biases.shape
    if width != len(FORMS):
        raise ValueError("the last layer does not give the forms")
    return layers
