import stat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import pytest

from labelpond import archives
from labelpond.archives import unpack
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
def out(tmp_path):
    return tmp_path / "out"


def test_files_are_unpacked_without_junk_and_with_progress(zipped, out):
    shares = []
    archive = zipped({"a/": "", "a\\1.jpg": "one", "./b.csv": "two", "__MACOSX/._1.jpg": "x"})
    assert unpack(archive, out, shares.append) == []
    assert sorted(path.name for path in out.rglob("*")) == ["1.jpg", "a", "b.csv"]
    assert (out / "a/1.jpg").read_text() == "one"
    assert shares == [0.5, 1, 1]


def test_utf8_names_that_are_not_declared(zipped, out):
    archive = zipped({"XX.jpg": "1"})
    archive.write_bytes(archive.read_bytes().replace(b"XX", "é".encode()))
    unpack(archive, out)
    assert list_files(out) == ["é.jpg"]


@pytest.mark.parametrize(
    "name", ["../x.jpg", "a/../../x.jpg", "..\\x.jpg", "C:\\x.jpg", "{}/x.jpg"]
)
def test_a_path_that_leads_outside_is_refused_before_any_write(zipped, out, tmp_path, name):
    with pytest.raises(InputError, match=r"outside it: .*x\.jpg"):
        unpack(zipped({"fine.jpg": "1", name.format(tmp_path): "2"}), out)
    assert list_files(tmp_path) == ["upload"]


def test_a_link_is_refused(zipped, out):
    link = ZipInfo("link.jpg")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match=r"link, 'link\.jpg'"):
        unpack(zipped({link: "other.jpg"}), out)


def test_limits_on_expansion_and_count(zipped, out, monkeypatch):
    archive = zipped({"small": "1", "zeros": bytes(10**6)}, ZIP_DEFLATED)
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 1000)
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
