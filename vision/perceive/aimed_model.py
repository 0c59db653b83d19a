"""A copy of MediaPipe's hand model that looks where it is told.

MediaPipe first searches a picture for palms, then runs its landmark network on each. The search is
two thirds of the work, merges palms that overlap, and misses any hand whose wrist is out of view.
The landmark network has none of these faults, and the silhouettes already say where hands are. The
Tasks API cannot skip the search, so the search network is swapped for a constant: one upright hand
that fills the picture.
"""

import io
import math
import zipfile
from typing import Any

import numpy as np

DETECTOR, LANDMARKER = "hand_detector.tflite", "hand_landmarks_detector.tflite"

# How MediaPipe 0.10.33 reads the search network's output (its hand_detector_graph.cc).
INPUT_PX = 192
FIRST_ANCHOR_PX = 4.0
CROP_PER_PALM = 2.6
UPRIGHT_RAD = 90.0  # meant as degrees there, but used as radians
SURE_LOGIT = 20.0


def aimed_bundle(bundle: bytes) -> bytes:
    aimed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(bundle)) as source, zipfile.ZipFile(aimed, "w") as target:
        target.writestr(DETECTOR, _constant_detector(source.read(DETECTOR)))
        target.writestr(LANDMARKER, source.read(LANDMARKER))
    return aimed.getvalue()


def _one_palm(boxes_shape: Any, scores_shape: Any) -> tuple[Any, Any]:
    boxes, scores = np.zeros(boxes_shape, np.float32), np.full(scores_shape, -SURE_LOGIT, np.float32)
    side, middle = INPUT_PX / CROP_PER_PALM, INPUT_PX / 2 - FIRST_ANCHOR_PX
    boxes[0, 0, :4] = middle, middle + side / 2, side, side
    # The wrist is keypoint 0 and the middle knuckle keypoint 2; only their direction counts.
    boxes[0, 0, 8:10] = side * math.cos(UPRIGHT_RAD), -side * math.sin(UPRIGHT_RAD)
    scores[0, 0] = SURE_LOGIT
    return boxes, scores


def _constant_detector(detector: bytes) -> bytes:
    import flatbuffers
    from mediapipe.tasks.metadata import schema_py_generated as tflite

    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAs(detector, 0))
    graph = model.subgraphs[0]
    picture, *outputs = (graph.tensors[index] for index in (*graph.inputs, *graph.outputs))
    graph.tensors, graph.inputs, graph.outputs, graph.operators = [picture, *outputs], [0], [1, 2], []
    for unused in set(range(len(model.buffers))) - {entry.buffer for entry in model.metadata}:
        model.buffers[unused].data = None
    for output, value in zip((1, 2), _one_palm(*(tensor.shape for tensor in outputs)), strict=True):
        # Half of the value added to itself: a network needs an operation to produce an output.
        buffer, half, add = tflite.BufferT(), tflite.TensorT(), tflite.OperatorT()
        buffer.data = (value / 2).ravel().view(np.uint8)
        half.shape, half.buffer = value.shape, len(model.buffers)
        add.inputs, add.outputs = [len(graph.tensors)] * 2, [output]
        model.buffers.append(buffer)
        graph.tensors.append(half)
        graph.operators.append(add)
    model.operatorCodes = [tflite.OperatorCodeT()]  # the default is ADD
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
