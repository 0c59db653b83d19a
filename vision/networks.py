"""Runs the project's own networks. ncnn takes a third less time for them than OpenCV does."""

from importlib import resources
from threading import Lock
from typing import TypeAlias

import ncnn
import numpy as np

from vision.kinds import Array, Image

Input: TypeAlias = ncnn.Mat
_BGR = ncnn.Mat.PixelType.PIXEL_BGR


class Network:
    """Threads take turns at it, since each run at once would take memory of its own."""

    def __init__(self, package: str, name: str) -> None:
        self._net, self._in_use, files = ncnn.Net(), Lock(), resources.files(package)
        self._size_px = 0, 0  # of the last input
        options = self._net.opt
        options.num_threads, options.use_vulkan_compute = 1, False
        # Only some processors have half precision, and a game must be ruled alike on all.
        options.use_fp16_packed = options.use_fp16_storage = options.use_fp16_arithmetic = False
        options.use_winograd63_convolution = False  # it takes more memory, and gains next to nothing
        self._net.load_param_mem(files.joinpath(f"{name}.param").read_text(encoding="ascii"))
        self._net.load_model_mem(files.joinpath(f"{name}.bin").read_bytes())
        # One pool in which any block that is large enough will do. ncnn's own two take half as much again.
        options.blob_allocator = options.workspace_allocator = self._pool = ncnn.PoolAllocator()
        self._pool.set_size_compare_ratio(0)

    def __call__(self, *inputs: Input) -> Array:
        """By channel, row and column."""
        with self._in_use, self._net.create_extractor() as extractor:
            if (size_px := (inputs[0].w, inputs[0].h)) != self._size_px:
                self._size_px = size_px
                self._pool.clear()  # or it would keep blocks for each size that it has ever seen
            for number, each in enumerate(inputs):
                extractor.input(f"in{number}", each)
            return np.array(extractor.extract("out0")[1])


def from_picture(picture: Image, scale: float, shift: float = 0.0) -> Input:
    """Its colours, times `scale` and plus `shift`."""
    height, width = picture.shape[:2]
    planes = ncnn.Mat.from_pixels(np.ascontiguousarray(picture), _BGR, width, height)
    levels = np.asarray(planes)  # it shares their memory
    levels *= scale
    if shift:
        levels += shift
    return planes


def from_planes(planes: Array) -> Input:
    """By channel, row and column."""
    planes = np.ascontiguousarray(planes, np.float32)
    return ncnn.Mat(planes).clone()
