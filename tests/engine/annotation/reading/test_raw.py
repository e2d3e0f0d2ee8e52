import io
import struct

import numpy as np
import pytest
from PIL import Image

from labelpond.annotation.reading import check_photo, decode_photo, read_collection
from labelpond.errors import InputError
from tests.label_files import packet, paths_by_photo, photos, write

BYTE, TEXT, SHORT, LONG = 1, 2, 3, 4
WIDTH, HEIGHT = 1200, 800


def add_picture(file, size, data, tags):
    """Append a TIFF directory with one strip, and give its offset."""
    tags |= {256: (LONG, [size[0]]), 257: (LONG, [size[1]]), 278: (LONG, [size[1]])}
    tags |= {273: (LONG, [len(file)]), 279: (LONG, [len(data)])}
    file += data + bytes(len(data) % 2)
    entries = b""
    for tag, (kind, values) in sorted(tags.items()):
        value = struct.pack(f"<{len(values)}{' BBHI'[kind]}", *values)
        if len(value) > 4:
            file += value
            value = struct.pack("<I", len(file) - len(value))
        entries += struct.pack("<HHI4s", tag, kind, len(values), value)
    start = len(file)
    file += struct.pack("<H", len(tags)) + entries + bytes(4)
    return start


def dng(path, has_sensor=True, has_preview=True):
    """Write a DNG, shot on its side, with a blue thumbnail, a red preview and grey sensor data."""
    file, hidden = bytearray(b"II*\0\0\0\0\0"), []
    reduced = {254: (LONG, [1]), 258: (SHORT, [8, 8, 8]), 277: (SHORT, [3])}
    if has_sensor:
        mosaic = {254: (LONG, [0]), 258: (SHORT, [16]), 259: (SHORT, [1]), 262: (SHORT, [32803])}
        mosaic |= {277: (SHORT, [1]), 33421: (SHORT, [2, 2]), 33422: (BYTE, [0, 1, 1, 2])}
        data = np.full((HEIGHT, WIDTH), 20_000, "<u2").tobytes()
        hidden.append(add_picture(file, (WIDTH, HEIGHT), data, mosaic))
    if has_preview:
        Image.new("RGB", (WIDTH, HEIGHT), "red").save(jpeg := io.BytesIO(), "JPEG")
        tags = reduced | {259: (SHORT, [7]), 262: (SHORT, [6])}
        hidden.append(add_picture(file, (WIDTH, HEIGHT), jpeg.getvalue(), tags))
    tags = reduced | {259: (SHORT, [1]), 262: (SHORT, [2]), 274: (SHORT, [6])}
    tags |= {271: (TEXT, b"Maker\0"), 272: (TEXT, b"Model\0"), 50706: (BYTE, [1, 4, 0, 0])}
    tags |= {330: (LONG, hidden)} if hidden else {}
    thumbnail = Image.new("RGB", (160, 120), "blue").tobytes()
    struct.pack_into("<I", file, 4, add_picture(file, (160, 120), thumbnail, tags))
    path.write_bytes(file)
    return path


def test_a_raw_file_is_seen_upright_through_its_large_preview(tmp_path):
    path = dng(tmp_path / "stored-without-a-suffix")
    checked = check_photo(path)
    assert (checked.width, checked.height) == (HEIGHT, WIDTH)
    assert checked.metadata == {"camera": "Maker Model"}
    pixels = decode_photo(path)
    assert pixels.shape == (512, 341, 3)
    assert pixels.mean(axis=(0, 1)) == pytest.approx([255, 0, 0], abs=3)


def test_without_a_large_preview_the_sensors_data_is_developed(tmp_path):
    pixels = decode_photo(dng(tmp_path / "a.dng", has_preview=False))
    assert pixels.shape == (512, 341, 3)
    assert pixels.min() > 50  # neither the blue thumbnail nor black


def test_a_thumbnail_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="RAW file whose full picture"):
        check_photo(dng(tmp_path / "a.nef", has_sensor=False, has_preview=False))


@pytest.mark.parametrize("labels", [{"a.NEF.xmp": packet(["cat"])}, {"t.csv": "a.NEF,cat"}])
def test_raw_and_jpeg_of_one_shot_are_one_photo(tmp_path, labels):
    found = read_collection(write(tmp_path, photos("a.NEF", "a.JPG", "b.cr3") | labels))
    assert (found.photos, found.problems) == (("a.JPG", "b.cr3"), ())
    assert paths_by_photo(found) == {"a.JPG": {"cat"}}
