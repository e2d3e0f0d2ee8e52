"""A mask as a download: the stored NIfTI file, or with `?format=seg.nrrd` one for 3D Slicer."""

import io

from django.http import FileResponse

from labelpond.segmentation.reading import read_volume
from labelpond.segmentation.schema import LabelSchema
from labelpond.segmentation.writing import write_seg_nrrd
from labelpond_web.jobs import store
from labelpond_web.projects.access import Request


def serve_mask(request: Request, key: str, name: str, schema: LabelSchema) -> FileResponse:
    if request.GET.get("format") != "seg.nrrd" or not store.path_of(key).exists():
        return store.serve(key, "application/gzip", f"{name}.nii.gz")
    write_seg_nrrd(read_volume(store.path_of(key)), schema, content := io.BytesIO())
    content.seek(0)
    return FileResponse(content, as_attachment=True, filename=f"{name}.seg.nrrd")
