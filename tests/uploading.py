"""Sending an archive as the upload page does, with no preview."""

from labelpond_web.datasets.choices import Choices
from labelpond_web.datasets.importing import uploads
from labelpond_web.datasets.importing.manifest import ManifestEntry


def upload_archive(project, user, archive, dataset=None, file_name="upload.zip", **choices):
    size, choices = archive.stat().st_size, Choices(**{"preview": False} | choices)
    upload = uploads.begin(project, user, [ManifestEntry(file_name, size, 0)], choices, dataset)
    with archive.open("rb") as file:
        uploads.receive(upload, 0, size, file.read)
    return upload.imported
