from django.urls import path

from labelpond_web.datasets.views import (
    browse,
    changes,
    concepts,
    mask_labels,
    overview,
    preview,
    preview_cases,
    report,
    uploading,
)

urlpatterns = [
    path("projects/<int:project_id>/", overview.project, name="project"),
    path("projects/<int:project_id>/upload/", uploading.page, name="upload"),
    path("projects/<int:project_id>/uploads/", uploading.begin, name="begin-upload"),
    path("uploads/<int:upload_id>/", uploading.chunk, name="upload-chunk"),
    path("uploads/<int:upload_id>/discard/", uploading.discard, name="discard-upload"),
    path("imports/<int:import_id>/", preview.page, name="import"),
    path("imports/<int:import_id>/discard/", preview.discard, name="discard-import"),
    path("imports/<int:import_id>/key/", preview_cases.code_key, name="import-key"),
    path("imports/<int:import_id>/pictures/<int:key>/", preview.picture, name="import-picture"),
    path(
        "imports/<int:import_id>/cases/previews/<int:key>/",
        preview_cases.case_preview,
        name="import-case-preview",
    ),
    path("imports/<int:import_id>/cases/<int:index>/", preview_cases.case, name="import-case"),
    path("datasets/<int:dataset_id>/concepts/", concepts.listing, name="concepts"),
    path("datasets/<int:dataset_id>/concepts/change/", concepts.change, name="change-concepts"),
    path("datasets/<int:dataset_id>/labels/", mask_labels.page, name="mask-labels"),
    path("datasets/<int:dataset_id>/versions/", changes.versions, name="versions"),
    path("datasets/<int:dataset_id>/report/", report.page, name="import-report"),
    path("datasets/<int:dataset_id>/settings/", overview.dataset_settings, name="dataset-settings"),
    path("versions/<int:version_id>/restore/", changes.restore_version, name="restore-version"),
    path("changes/<int:change_id>/", changes.change_set, name="change-set"),
    path("changes/<int:change_id>/undo/", changes.undo, name="undo-change"),
    path("datasets/<int:dataset_id>/remove-photos/", changes.remove_photos, name="remove-photos"),
    path("photos/<int:photo_id>/", browse.photo, name="photo"),
    path("photos/<int:photo_id>/thumbnail/", browse.thumbnail, name="thumbnail"),
]
