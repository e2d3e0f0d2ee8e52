"""What a blind review keeps from its reviewers: every link between its items and their run."""

from django.contrib.auth.models import User

from labelpond_web.reviews.models import Comment, Review, Verdict


def hides_findings(review: Review, user: User) -> bool:
    """The run's precision would tell a reviewer who has items left which run they are judging."""
    return review.is_blind and review.verdicts.filter(reviewer=user, decided=None).exists()


def blind_verdict(comment: Comment, user: User) -> Verdict | None:
    """Return the user's verdict on the comment's photo or case, if a blind review asks for one."""
    if not (comment.photo_id or comment.result_id):
        return None
    return user.verdicts.filter(
        item__review__is_blind=True,
        item__review__run=comment.run_id,
        item__photo=comment.photo_id,
        item__result=comment.result_id,
    ).last()
