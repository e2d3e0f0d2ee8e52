import io
import stat
import struct
import tarfile
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import pytest
from inflate64 import Deflater

from labelpond.archives import is_archive, unpack
from labelpond.errors import InputError
from labelpond.files import list_files


@pytest.fixture
def zipped(tmp_path):
    def build(members, method=ZIP_STORED):
        with ZipFile(tmp_path / "upload", "w", method) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "upload"

    return build


@pytest.fixture
def tarred(tmp_path):
    def build(members, mode="w:gz"):
        with tarfile.open(tmp_path / "upload", mode) as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(name) if isinstance(name, str) else name
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return tmp_path / "upload"

    return build


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_files_are_unpacked_without_junk_and_with_progress(zipped, out):
    shares = []
    archive = zipped({"a/": "", "a\\1.jpg": "one", "./b.csv": "two", "__MACOSX/._1.jpg": "x"})
    assert unpack(archive, out, shares.append) == []
    assert sorted(path.name for path in out.rglob("*")) == ["1.jpg", "a", "b.csv"]
    assert (out / "a/1.jpg").read_text() == "one"
    assert shares == [0.5, 1, 1]


def test_only_files_count_as_licences(zipped, out):
    unpack(zipped({"LICENSE": "text", "plates/licence/1.jpg": "one"}), out)
    assert [path.name for path in out.rglob("*") if path.is_file()] == ["1.jpg"]


def test_utf8_names_that_are_not_declared(zipped, out):
    archive = zipped({"XX.jpg": "1"})
    archive.write_bytes(archive.read_bytes().replace(b"XX", "é".encode()))
    unpack(archive, out)
    assert list_files(out) == ["é.jpg"]


@pytest.mark.parametrize(
    "name", ["../x.jpg", "a/../../x.jpg", "..\\x.jpg", "C:\\x.jpg", "{}/x.jpg"]
)
def test_a_path_that_leads_outside_is_refused_before_any_write(zipped, out, tmp_path, name):
    with pytest.raises(InputError, match=r"outside it\. .*x\.jpg"):
        unpack(zipped({"fine.jpg": "1", name.format(tmp_path): "2"}), out)
    assert list_files(tmp_path) == ["upload"]


def test_a_link_is_refused(zipped, out):
    link = ZipInfo("link.jpg")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match=r"link\. .*'link\.jpg'"):
        unpack(zipped({link: "other.jpg"}), out)


def test_limits_on_expansion_and_count(zipped, out, monkeypatch):
    archive = zipped({"small": "1", "zeros": bytes(10**6)}, ZIP_DEFLATED)
    monkeypatch.setattr("labelpond.archives.members.ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match=r"expands .*'zeros'"):
        unpack(archive, out)
    monkeypatch.setenv("LABELPOND_MAX_FILES", "1")
    with pytest.raises(InputError, match="holds 2 files"):
        unpack(archive, out)


def test_members_that_cannot_be_written_are_reported_and_the_rest_kept(zipped, out):
    archive = zipped({"bad": "spoil me", "good": "1", "good/below": "2", "n" * 300: "3"})
    archive.write_bytes(archive.read_bytes().replace(b"spoil me", b"spoiled!"))
    assert [problem.path for problem in unpack(archive, out)] == ["bad", "good/below", "n" * 300]
    assert list_files(out) == ["good"]


def test_a_cut_zip_and_another_file_get_different_messages(zipped, out):
    archive = zipped({"a": "1" * 100})
    archive.write_bytes(archive.read_bytes()[:80])
    with pytest.raises(InputError, match="incomplete"):
        unpack(archive, out)
    archive.write_text("hello")
    with pytest.raises(InputError, match="not a zip"):
        unpack(archive, out)


@pytest.mark.parametrize("spoilt", [False, True])
def test_deflate64_is_unpacked_and_verified(zipped, out, spoilt):
    content, deflater = b"".join(b"%d," % number for number in range(50_000)), Deflater()
    archive = zipped({"big": deflater.deflate(content) + deflater.flush()})
    data = bytearray(archive.read_bytes())
    entry = data.rindex(b"PK\1\2")
    struct.pack_into("<H", data, entry + 10, 9)
    struct.pack_into("<I", data, entry + 16, zlib.crc32(content) ^ spoilt)
    struct.pack_into("<I", data, entry + 24, len(content))
    archive.write_bytes(data)
    assert len(unpack(archive, out)) == spoilt
    assert [path.read_bytes() for path in out.iterdir()] == ([] if spoilt else [content])


def test_a_zip64_with_too_many_files_is_refused_from_its_last_record(zipped, out, monkeypatch):
    monkeypatch.setattr("zipfile.ZIP_FILECOUNT_LIMIT", 1)
    archive = zipped({"a": "1", "b": "2"})
    assert unpack(archive, out) == []
    data = bytearray(archive.read_bytes())
    struct.pack_into("<Q", data, data.rindex(b"PK\6\6") + 32, 3_000_000)
    archive.write_bytes(data)
    with pytest.raises(InputError, match="holds 3,000,000 files"):
        unpack(archive, out)


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_a_tar_is_unpacked_without_junk(tarred, out, mode):
    long = "é" * 100 + ".jpg"
    archive = tarred({"./a/1.jpg": b"one", "a/._1.jpg": b"x", long: bytes(3 << 20)}, mode)
    assert is_archive(archive)
    assert unpack(archive, out) == []
    sizes = {path.name: path.stat().st_size for path in out.rglob("*.jpg")}
    assert sizes == {"1.jpg": 3, long: 3 << 20}


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.REGTYPE])
def test_a_tar_with_a_link_or_an_outside_path_is_refused(tarred, out, tmp_path, kind):
    member = tarfile.TarInfo("../x.jpg" if kind == tarfile.REGTYPE else "x.jpg")
    member.type, member.linkname = kind, "../upload"
    with pytest.raises(InputError, match=r"x\.jpg"):
        unpack(tarred({member: b""}), out)
    assert list_files(tmp_path) == ["upload"]


def test_a_tar_is_refused_as_soon_as_it_crosses_a_limit(tarred, out, monkeypatch):
    archive = tarred({"small": b"1", "zeros": bytes(10**6), "last": b"2"})
    monkeypatch.setattr("labelpond.archives.members.ALWAYS_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match=r"expands .*'zeros'"):
        unpack(archive, out)
    assert list_files(out) == ["small"]
    monkeypatch.setenv("LABELPOND_MAX_FILES", "1")
    with pytest.raises(InputError, match="at least 2 files"):
        unpack(archive, out)


@pytest.mark.parametrize(("mode", "kept"), [("w", 700), ("w", 1536), ("w:gz", -12)])
def test_a_cut_tar_is_never_taken_for_a_whole_one(tarred, out, mode, kept):
    archive = tarred({"a": b"1" * 1000, "b": b"2"}, mode)
    archive.write_bytes(archive.read_bytes()[:kept])
    with pytest.raises(InputError, match="incomplete"):
        unpack(archive, out)


def test_a_gzipped_scan_and_a_workbook_are_not_archives(zipped, tmp_path):
    (tmp_path / "scan").write_bytes(zlib.compress(bytes(1000), wbits=31))
    assert not is_archive(tmp_path / "scan")
    assert not is_archive(zipped({"xl/workbook.xml": ""}).rename(tmp_path / "labels.xlsx"))
