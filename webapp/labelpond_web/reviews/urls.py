from django.urls import path

from labelpond_web.reviews.views import comments, items, reviews, verdicts

urlpatterns = [
    path("inbox/", comments.inbox, name="inbox"),
    path("comments/<int:comment_id>/", comments.comment, name="comment"),
    path("runs/<int:run_id>/comments/", comments.comments, name="comments"),
    path("runs/<int:run_id>/reviews/", reviews.run_panel, name="run-reviews"),
    path("runs/<int:run_id>/reviews/new/", reviews.new_review, name="new-review"),
    path("runs/<int:run_id>/sign-off/", reviews.sign_off, name="sign-off"),
    path("datasets/<int:dataset_id>/reviews/", reviews.reviews, name="reviews"),
    path("reviews/<int:review_id>/", reviews.review, name="review"),
    path("reviews/<int:review_id>/bulk/", verdicts.bulk, name="bulk-review"),
    path("reviews/<int:review_id>/reassign/", reviews.reassign, name="reassign"),
    path("reviews/<int:review_id>/apply/", items.apply_corrections, name="apply-corrections"),
    path("reviews/<int:review_id>/refit/", items.refit, name="refit"),
    path("review-items/<int:item_id>/", items.item, name="review-item"),
    path("verdicts/<int:verdict_id>/", verdicts.verdict, name="verdict"),
]
