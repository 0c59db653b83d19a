"""MediaPipe's hand model in two halves, each of which can be run without the other.

MediaPipe first searches a picture for palms, then runs its landmark network on each. The search is
two thirds of the work, merges palms that overlap, and misses any hand whose wrist is out of view.
The landmark network has none of these faults, and the silhouettes already say where hands are. The
Tasks API cannot skip a network, so in each half the other network is swapped for a constant. Each
network is then in memory only once.
"""

import io
import math
import zipfile
from collections.abc import Callable

import numpy as np

from vision.kinds import Array

DETECTOR, LANDMARKER = "hand_detector.tflite", "hand_landmarks_detector.tflite"

# How MediaPipe 0.10.33 reads the search network's output (its hand_detector_graph.cc).
INPUT_PX = 192
FIRST_ANCHOR_PX = 4.0
CROP_PER_PALM = 2.6
UPRIGHT_RAD = 90.0  # meant as degrees there, but used as radians
SURE_LOGIT = 20.0
CROP_PX = 224  # the landmark network's input

Shape = tuple[int, ...]
Outputs = Callable[..., tuple[Array, ...]]  # a network's outputs, given the shape of each


def landmarks_only(bundle: bytes) -> bytes:
    """Its search always finds one upright hand that fills the picture."""
    return _with_constant(bundle, DETECTOR, _one_palm)


def search_only(bundle: bytes) -> bytes:
    """In place of a hand's landmarks it gives points round the crop in which they are to be looked for.

    The first is the middle of the crop's wrist side, and the second that of its fingers' side.
    """
    return _with_constant(bundle, LANDMARKER, _crop_edges)


def _with_constant(bundle: bytes, name: str, outputs: Outputs) -> bytes:
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(bundle)) as source, zipfile.ZipFile(changed, "w") as target:
        for each in (DETECTOR, LANDMARKER):
            network = source.read(each)
            target.writestr(each, _constant(network, outputs) if each == name else network)
    return changed.getvalue()


def _crop_edges(points_shape: Shape, presence_shape: Shape, *other_shapes: Shape) -> tuple[Array, ...]:
    edges = CROP_PX * np.array([(0.5, 1, 0), (0.5, 0, 0), (0, 0.5, 0), (1, 0.5, 0)])
    return np.resize(edges, points_shape), np.ones(presence_shape), *map(np.zeros, other_shapes)


def _one_palm(boxes_shape: Shape, scores_shape: Shape) -> tuple[Array, ...]:
    boxes, scores = np.zeros(boxes_shape, np.float32), np.full(scores_shape, -SURE_LOGIT, np.float32)
    side, middle = INPUT_PX / CROP_PER_PALM, INPUT_PX / 2 - FIRST_ANCHOR_PX
    boxes[0, 0, :4] = middle, middle + side / 2, side, side
    # The wrist is keypoint 0 and the middle knuckle keypoint 2; only their direction counts.
    boxes[0, 0, 8:10] = side * math.cos(UPRIGHT_RAD), -side * math.sin(UPRIGHT_RAD)
    scores[0, 0] = SURE_LOGIT
    return boxes, scores


def _constant(network: bytes, values_for: Outputs) -> bytes:
    import flatbuffers
    from mediapipe.tasks.metadata import schema_py_generated as tflite

    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAs(network, 0))
    graph = model.subgraphs[0]
    picture, *outputs = (graph.tensors[index] for index in (*graph.inputs, *graph.outputs))
    graph.tensors, graph.operators = [picture, *outputs], []
    graph.inputs, graph.outputs = [0], list(range(1, len(graph.tensors)))
    for unused in set(range(len(model.buffers))) - {entry.buffer for entry in model.metadata}:
        model.buffers[unused].data = None
    for output, value in enumerate(values_for(*(tuple(tensor.shape) for tensor in outputs)), 1):
        # Half of the value added to itself: a network needs an operation to produce an output.
        buffer, half, add = tflite.BufferT(), tflite.TensorT(), tflite.OperatorT()
        buffer.data = (value / 2).astype(np.float32).ravel().view(np.uint8)
        half.shape, half.buffer = value.shape, len(model.buffers)
        add.inputs, add.outputs = [len(graph.tensors)] * 2, [output]
        model.buffers.append(buffer)
        graph.tensors.append(half)
        graph.operators.append(add)
    model.operatorCodes = [tflite.OperatorCodeT()]  # the default is ADD
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
