from django.urls import path

from labelpond_web.results.segmentation import case

urlpatterns = [
    path("case-results/<int:result_id>/", case.case_result, name="case-result"),
    path("case-results/<int:result_id>/slices/<int:index>", case.case_slice, name="case-slice"),
    path("case-results/<int:result_id>/mask/", case.case_mask, name="case-mask"),
]
