"""Portraits. An uploaded image is never kept or served as it came."""

import colorsys
import io
import zlib

from django.utils.translation import gettext as _
from PIL import Image, ImageDraw, ImageOps

from .errors import MB, BadFile, FileTooLarge, check_file_size

MAX_BYTES = 20 * MB
MAX_MEGAPIXELS = 50
MAX_SOURCE_SIDE = 30_000
MAX_SIDE = 768

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "BMP")


def reencode_portrait(content: bytes) -> bytes:
    """An upright WebP of the first frame, at most MAX_SIDE pixels a side, with no metadata."""
    check_file_size(len(content), MAX_BYTES)
    try:
        image = _decode(content)
    except Image.DecompressionBombError:
        raise FileTooLarge(
            _("The image is larger than the limit of %(limit)d megapixels, or %(side)d pixels a side.")
            % {"limit": MAX_MEGAPIXELS, "side": MAX_SOURCE_SIDE}
        ) from None
    except Exception:  # Pillow's decoders raise many kinds of error for a damaged file.
        raise BadFile(_("The image is damaged, or is not a PNG, JPEG, WebP, GIF, AVIF or BMP.")) from None
    image.info.clear()
    return _encode(image, "WEBP", quality=88)


def as_png(portrait: bytes) -> bytes:
    return _encode(Image.open(io.BytesIO(portrait), formats=_FORMATS), "PNG")


def placeholder_png(name: str) -> bytes:
    """A silhouette on a pastel gradient, whose hue follows from the name."""
    hue = (190 + zlib.crc32(name.encode()) % 140) / 360  # From sky blue to rose.
    size = (1200, 1800)  # Drawn large and reduced, for smooth edges.
    shade = Image.linear_gradient("L").resize(size)
    image = ImageOps.colorize(shade, _pastel(hue, 0.86), _pastel(hue + 0.12, 0.68))
    draw = ImageDraw.Draw(image)
    draw.ellipse((360, 480, 840, 1000), _pastel(hue, 0.97))
    draw.ellipse((130, 1080, 1070, 2400), _pastel(hue, 0.97))
    return _encode(image.reduce(3), "PNG")


def _decode(content: bytes) -> Image.Image:
    image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if image.width * image.height > MAX_MEGAPIXELS * 1_000_000 or max(image.size) > MAX_SOURCE_SIDE:
        raise Image.DecompressionBombError
    image.draft("RGB", (MAX_SIDE, MAX_SIDE))
    if image.mode.startswith("I;16"):  # Pillow would clip 16-bit grey to white.
        image = image.point(lambda level: level / 257)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    return ImageOps.exif_transpose(image)


def _encode(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def _pastel(hue: float, lightness: float) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue % 1, lightness, 0.65))
