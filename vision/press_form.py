"""Whether a hand on a token presses with three fingers. models/README.md is the model's card."""

import json
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np

from vision.kinds import Array, UnusableInput

Features = tuple[float, ...]
Layers = tuple[tuple[Array, Array], ...]  # the weights and biases of each

PRESS_MODEL_FORMAT = 2  # of the weights' file, and of the features that they expect
POSE_FEATURES = 20
FORMAT_1_AT_REST = (0.0, 1.0, -0.4, 0.0)  # that format also took a motion, and was always given this one
MOST_OUTPUTS = 4  # each is the log odds of one way to be fair
MAX_FILE_BYTES = 5_000_000  # hundreds of times the shipped weights
SURE = 0.9  # voiding a fair press is far worse than letting a sloppy one stand

KNUCKLES, MIDDLE_JOINTS, TIPS = [5, 9, 13, 17], [6, 10, 14, 18], [8, 12, 16, 20]  # index to little finger
THUMB_TIP = 4
MAX_FINGER_REACH = 3.0  # palm lengths; only landmarks that have collapsed go beyond


def features(landmarks: Array) -> Features:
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
    values = np.clip(np.concatenate(pose), -MAX_FINGER_REACH, MAX_FINGER_REACH)
    return tuple(np.nan_to_num(values).round(3).tolist())


def in_hand_frame(landmarks: Array) -> Array:
    """21 x 2 in palm lengths from the wrist: x toward the little finger, y toward the knuckles."""
    points = (landmarks[:, 0] - landmarks[0, 0]) + 1j * (landmarks[:, 1] - landmarks[0, 1])
    points = points / (points[KNUCKLES[:3]].mean() or 1)
    side = 1 if points[KNUCKLES[3]].imag >= points[KNUCKLES[0]].imag else -1
    return np.column_stack([side * points.imag, points.real])


@dataclass(frozen=True, eq=False)
class PressModel:
    """A small neural network with ReLU between its layers. It gives the log odds that a press is fair."""

    layers: Layers

    @classmethod
    def load(cls, path: Path | None = None) -> "PressModel":
        """The shipped model, or one that `python -m models.train` wrote."""
        source = path or resources.files("vision").joinpath("press_form.json")
        try:
            with source.open("rb") as file:
                stored = json.loads(file.read(MAX_FILE_BYTES))
            if stored["format"] > PRESS_MODEL_FORMAT:
                raise UnusableInput("model_newer", path=source)
            if stored["format"] == 1:
                inputs = POSE_FEATURES + len(FORMAT_1_AT_REST)
                return cls(_from_format_1(_checked(stored["layers"], inputs)))
            return cls(_checked(stored["layers"], POSE_FEATURES))
        except OSError as error:
            raise UnusableInput("model_unreadable", path=source, cause=error.strerror) from error
        except (ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
            raise UnusableInput("not_a_model", path=source) from error

    def to_json(self) -> str:
        layers = [{"weights": w.round(4).tolist(), "biases": b.round(4).tolist()} for w, b in self.layers]
        return json.dumps({"format": PRESS_MODEL_FORMAT, "layers": layers}) + "\n"

    def bad_form_chance(self, features: Features) -> float:
        values = np.array(features)
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        log_odds = values @ self.layers[-1][0] + self.layers[-1][1]
        return float(np.exp(-np.logaddexp.reduce([0.0, *log_odds])))

    def is_bad_form(self, features: Features, sure: float = SURE) -> bool:
        """For a hand that is known to have landed. True only when sure, and never without landmarks."""
        return bool(features) and self.bad_form_chance(features) >= sure


def _checked(stored: list[dict[str, object]], inputs: int) -> Layers:
    layers = tuple((np.array(each["weights"], float), np.array(each["biases"], float)) for each in stored)
    width = inputs
    for weights, biases in layers:
        if weights.shape != (width, *biases.shape) or not np.isfinite(weights + biases).all():
            raise ValueError("the layers do not fit together")
        (width,) = biases.shape
    if not 0 < width <= MOST_OUTPUTS or not layers:
        raise ValueError("the last layer has another size")
    return layers


def _from_format_1(layers: Layers) -> Layers:
    """It scored four forms, of which the second was bad. The other three become three ways to be fair."""
    (weights, biases), *later = layers
    at_rest = weights[:POSE_FEATURES], biases + FORMAT_1_AT_REST @ weights[POSE_FEATURES:]
    *earlier, (weights, biases) = at_rest, *later
    return (*earlier, (weights[:, [0, 2, 3]] - weights[:, [1]], biases[[0, 2, 3]] - biases[1]))
