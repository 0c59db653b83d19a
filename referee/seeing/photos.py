"""Reads photos, for `moose check`, `moose match` and `moose set`."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from referee.errors import BadInput
from vision.kinds import Image

# Above what phones save by default (12 to 50 million), and about 0.5 GB while it is decoded.
MAX_PHOTO_PIXELS = 110_000_000
MAX_PHOTO_SIDE_PX = 20_000
# The formats that cameras and screenshots use. Pillow knows others, some of which run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF", "HEIF")
TABLE_GREY = (128, 128, 128, 255)  # behind transparent parts


def read_photo(path: Path) -> Image:
    """Upright by its EXIF tag, as BGR."""
    if path.is_fifo() or path.is_char_device():
        raise BadInput("photo_is_pipe", path=path)
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return _pixels(path, Pillow.open(file, formats=_readable_formats()))
    except Pillow.DecompressionBombError:
        raise _too_large(path) from None
    except UnidentifiedImageError:
        raise _not_a_photo(path) from None
    except FileNotFoundError:
        raise BadInput("photo_missing", path=path) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise _unreadable(path, error) from None


def _readable_formats() -> list[str]:
    Pillow.init()
    register_heif_opener()
    return [name for name in FORMATS if name in Pillow.OPEN]


def _pixels(path: Path, photo: Pillow.Image) -> Image:
    if photo.width * photo.height > MAX_PHOTO_PIXELS or max(photo.size) > MAX_PHOTO_SIDE_PX:
        raise _too_large(path)
    ImageOps.exif_transpose(photo, in_place=True)
    if photo.mode.startswith("I"):
        # Pillow would clip sixteen bits of grey, not scale them.
        photo = Pillow.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    if photo.has_transparency_data:
        photo = Pillow.alpha_composite(Pillow.new("RGBA", photo.size, TABLE_GREY), photo.convert("RGBA"))
    rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
    return np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, rgb.width, 3)


def _too_large(path: Path) -> BadInput:
    return BadInput("photo_too_large", path=path, most=MAX_PHOTO_PIXELS // 1000000, most_px=MAX_PHOTO_SIDE_PX)


def _not_a_photo(path: Path) -> BadInput:
    if path.stat().st_size == 0:
        return BadInput("photo_empty", path=path)
    return BadInput("not_a_photo", path=path)


def _unreadable(path: Path, error: Exception) -> BadInput:
    if path.is_dir():
        return BadInput("photo_is_folder", path=path)
    if isinstance(error, OSError) and error.strerror:
        return BadInput("photo_unreadable", path=path, cause=error.strerror)
    return BadInput("photo_damaged", path=path)
