"""The metrics' names and meanings. The first of each table is its headline."""

from labelpond.measures import Metric

METRICS = {
    "map": Metric("mAP", "Average precision, averaged over concepts.", True),
    "f_macro": Metric("Macro F", "F-measure of the decided tags, averaged over concepts.", True),
    "f_micro": Metric("Micro F", "F-measure of all decided tags together.", True),
    "top5_f1": Metric(
        "Top-five F1",
        "With five tags a photo, the harmonic mean of the concepts' mean precision and recall.",
        True,
    ),
}

CONCEPT_METRICS = {
    "ap": Metric("AP", "Average precision of the photos ranked by this concept's score.", True),
    "prevalence": Metric(
        "Prevalence", "The share of test photos with the concept: about the AP of guessing.", None
    ),
    "support": Metric("Support", "The number of test photos with the concept.", None, digits=0),
    "precision": Metric("Precision", "The share of photos given the tag that have it.", True),
    "recall": Metric("Recall", "The share of photos with the concept that got the tag.", True),
    "f": Metric("F", "The harmonic mean of precision and recall.", True),
}
