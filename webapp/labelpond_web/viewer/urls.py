from django.urls import path

from labelpond_web.viewer.views import cases, editing, layers

urlpatterns = [
    path("case-results/<int:result_id>/", cases.case_result, name="case-result"),
    path("case-results/<int:result_id>/mask/", cases.case_mask, name="case-mask"),
    path("scans/<int:reference_id>/", cases.view_case, name="view-case"),
    path("scans/<int:reference_id>/mask/", cases.reference_mask, name="reference-mask"),
    path("scans/<int:reference_id>/layers/<slug:kind>/<int:pk>/", layers.layer, name="layer"),
    path("scans/<int:reference_id>/edits/", editing.save_edit, name="save-edit"),
    path("scans/<int:reference_id>/tools/", editing.tool, name="tool"),
    path("scans/<int:reference_id>/tools/ready/", editing.ready_tools, name="ready-tools"),
    path("edits/<int:edit_id>/mask/", editing.download_edit, name="download-edit"),
    path("edits/<int:edit_id>/adopt/", editing.adopt_edit, name="adopt-edit"),
]
