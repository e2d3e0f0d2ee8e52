import hashlib
import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from labelpond.annotation.reading import check_photo, decode_photo
from labelpond.errors import InputError


def gradient(width=64, height=48):
    x, y = np.meshgrid(np.linspace(0, 255, width), np.linspace(0, 255, height))
    return Image.fromarray(np.dstack([x, y, 255 - x]).astype(np.uint8))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "photo.jpg"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_gives_the_upright_photo(path, tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    gradient().save(path, kind, exif=exif)
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image)
    upright.save(tmp_path / "upright.png")
    assert np.array_equal(decode_photo(path, 40), decode_photo(tmp_path / "upright.png", 40))
    checked = check_photo(path)
    assert (checked.width, checked.height) == upright.size


@pytest.mark.parametrize(
    "case",
    [
        "JPEG CMYK",
        "JPEG L",
        "PNG P",
        "PNG RGBA",
        "PNG LA",
        "GIF P",
        "BMP RGB",
        "HEIF RGB",
        "WEBP RGB",
        "TIFF CMYK",
        "JPEG2000 RGB",
    ],
)
def test_modes_and_formats_are_read_by_content(path, case):
    kind, mode = case.split()
    source = gradient().convert(mode)
    source.save(path, kind, quality=95)
    assert np.abs(decode_photo(path) - np.asarray(source.convert("RGB"), float)).mean() < 3
    assert check_photo(path).media_type == f"image/{kind.lower()}".replace("jpeg2000", "jp2")


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_sixteen_bit_ramp_stays_a_ramp(path, kind):
    Image.fromarray(np.arange(256, dtype=np.uint16)[None] * 257).save(path, kind)
    assert decode_photo(path)[0, :, 0].tolist() == list(range(256))


def test_transparency_shows_white(path):
    Image.new("RGBA", (8, 8), (9, 9, 9, 0)).save(path, "PNG")
    assert np.array_equal(decode_photo(path), np.full((8, 8, 3), 255))


def test_a_large_photo_is_reduced_but_reports_its_full_size(path):
    gradient().resize((3000, 2000)).save(path)
    checked = check_photo(path)
    assert decode_photo(path).shape == (341, 512, 3)
    assert (checked.width, checked.height) == (3000, 2000)
    assert Image.open(io.BytesIO(checked.thumbnail)).size == (256, 171)
    assert checked.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("read", [decode_photo, check_photo])
def test_each_fault_has_its_reason(path, read, monkeypatch):
    gradient(400, 300).save(path)
    whole = path.read_bytes()
    for content, reason in [(b"", "empty"), (b"text", "Not a"), (whole[:2000], "cut short")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=reason):
            read(path)
    monkeypatch.setenv("LABELPOND_MAX_PIXELS", "1000")
    with pytest.raises(InputError, match="400 by 300 pixels"):
        read(path)


def test_the_date_and_camera_are_kept_and_the_position_is_not(path):
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "NIKON CORPORATION", "NIKON D90\0"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:06 07:08:09"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (59.0, 54.0, 0.0)
    gradient().save(path, exif=exif)
    assert check_photo(path).metadata == {"camera": "NIKON D90", "date": "2024-05-06T07:08:09"}
