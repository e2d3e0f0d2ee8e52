from labelpond_web.reviews.models.comments import Comment, Notice
from labelpond_web.reviews.models.queues import Decision, Item, Order, Review, Verdict
from labelpond_web.reviews.models.signoff import SignOff

__all__ = ["Comment", "Decision", "Item", "Notice", "Order", "Review", "SignOff", "Verdict"]
