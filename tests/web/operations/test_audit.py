from django.urls import reverse

from labelpond_web.jobs import store
from labelpond_web.operations.audit import audit, remove_orphans


def test_each_kind_of_fault_is_found_and_named(photos, signed_in):
    assert audit().is_clean
    first, second = photos.photos.all()[:2]
    store.path_of(first.stored).unlink()
    store.path_of(second.thumbnail).write_bytes(b"rot")
    stray = first.stored[:2] + "0" * 62
    store.path_of(stray).touch()
    foreign = store.path_of(stray).with_name("notes.txt")
    foreign.touch()

    found = audit()
    assert (found.missing, found.damaged) == ([first.stored], [second.thumbnail])
    assert found.orphaned == [stray]
    line = next(found.lines())
    assert line.endswith(f"(project “Project”, dataset “{photos}”, photo “{first.path}”)")
    assert signed_in.get(first.get_absolute_url()).status_code == 200
    shown = signed_in.get(reverse("photo", args=[first.pk]))
    assert shown.getvalue() == store.path_of(first.thumbnail).read_bytes()
    remove_orphans()
    assert not audit().orphaned
    assert foreign.exists()
