import pytest
from PIL import ExifTags, Image

from soulmates.formats.errors import BadFile, FileTooLarge
from soulmates.formats.images import MAX_BYTES, reencode_portrait

from .samples import image, opened, png_claiming


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "AVIF", "BMP"])
def test_a_portrait_becomes_a_small_webp(kind):
    portrait = opened(reencode_portrait(image(kind, (1000, 250))))
    assert (portrait.format, portrait.size) == ("WEBP", (768, 192))
    assert portrait.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "secret"
    photo = image(kind, (60, 40), exif=exif, xmp=b"secret", icc_profile=b"secret")
    assert b"secret" in photo
    portrait = reencode_portrait(photo + b"<script>secret")
    assert opened(portrait).size == (40, 60)
    assert b"secret" not in portrait


@pytest.mark.parametrize(
    ("content", "pixel"),
    [
        (image(mode="RGBA", colour=(0, 0, 0, 100)), (0, 0, 0, 100)),
        (image(mode="I;16", colour=0x8000), (128, 128, 128)),
        (image("JPEG", mode="CMYK", colour=(0, 255, 255, 0)), (255, 0, 0)),
    ],
    ids=["transparent", "16 bits", "cmyk"],
)
def test_colours_are_kept(content, pixel):
    assert opened(reencode_portrait(content)).getpixel((9, 9)) == pytest.approx(pixel, abs=6)


@pytest.mark.parametrize("content", [b"", b"<svg/>", image("TIFF"), image()[:70]], ids=["empty", "svg", "tiff", "cut"])
def test_other_and_damaged_files_are_refused(content):
    with pytest.raises(BadFile, match="damaged, or is not a PNG"):
        reencode_portrait(content)


@pytest.mark.parametrize("size", [(8000, 8000), (60_000, 60_000), (1, 40_000)])
def test_a_huge_image_is_refused_by_its_header(size):
    with pytest.raises(FileTooLarge, match="50 megapixels"):
        reencode_portrait(png_claiming(*size))


def test_a_huge_file_is_refused():
    with pytest.raises(FileTooLarge, match="20 MB"):
        reencode_portrait(image() + bytes(MAX_BYTES))
