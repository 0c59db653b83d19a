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
        raise BadInput(f"{path} is a pipe or a device. Save the photo as a file, and name that.")
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            return _pixels(path, Pillow.open(file, formats=_readable_formats()))
    except Pillow.DecompressionBombError:
        raise _too_large(path) from None
    except UnidentifiedImageError:
        raise BadInput(_not_a_photo(path)) from None
    except FileNotFoundError:
        raise BadInput(f"There is no file {path}. Check the path.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise BadInput(_unreadable(path, error)) from None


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
    limits = f"{MAX_PHOTO_PIXELS // 1_000_000} megapixels or {MAX_PHOTO_SIDE_PX:,} pixels a side"
    return BadInput(f"{path} is too large: over {limits}. Save a smaller copy.")


def _not_a_photo(path: Path) -> str:
    if path.stat().st_size == 0:
        return f"{path} is empty. Copy the photo again."
    return f"{path} is not a photo. Give a JPEG, HEIC, PNG or WebP file; videos go to `moose judge`."


def _unreadable(path: Path, error: Exception) -> str:
    if path.is_dir():
        return f"{path} is a folder. Name one photo in it."
    if isinstance(error, OSError) and error.strerror:
        return f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
    return f"{path} is damaged or cut short. Copy the photo again."
