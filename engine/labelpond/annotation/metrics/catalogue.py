"""The metrics' names and meanings, the most useful first."""

from labelpond.measures import Metric

METRICS = {
    "map": Metric("mAP", "Average precision, averaged over concepts.", True),
    "f_macro": Metric("Macro F", "F-measure of the decided tags, averaged over concepts.", True),
    "auc": Metric("AUC", "The area under the ROC curve, averaged over concepts.", True),
    "top5_f1": Metric(
        "Top-five F1",
        "With five tags a photo, the harmonic mean of the concepts' mean precision and recall.",
        True,
    ),
    "eer": Metric("EER", "The equal error rate, averaged over concepts.", False),
    "map_interpolated": Metric(
        "Interpolated mAP", "11-point interpolated AP, averaged over concepts.", True
    ),
    "f_micro": Metric("Micro F", "F-measure of all decided tags together.", True),
    "f_photo": Metric("Per-photo F", "F-measure of the decided tags, averaged over photos.", True),
    "precision": Metric(
        "Precision",
        "Precision of the decided tags, averaged over concepts. A tag never given counts as 0.",
        True,
    ),
    "recall": Metric("Recall", "Recall of the decided tags, averaged over concepts.", True),
    "top5_precision": Metric(
        "Top-five precision", "With five tags a photo, the concepts' mean precision.", True
    ),
    "top5_recall": Metric(
        "Top-five recall", "With five tags a photo, the concepts' mean recall.", True
    ),
    "top5_n_plus": Metric(
        "N+", "With five tags a photo, the concepts given rightly at least once.", True, digits=0
    ),
}

CONCEPT_METRICS = {
    "ap": Metric("AP", "Average precision of the photos ranked by this concept's score.", True),
    "prevalence": Metric(
        "Prevalence", "The share of test photos with the concept: about the AP of guessing.", None
    ),
    "support": Metric("Support", "The number of test photos with the concept.", None, digits=0),
    "answers": Metric(
        "Answers", "The test photos that were asked about the concept.", None, digits=0
    ),
    "precision": Metric("Precision", "The share of photos given the tag that have it.", True),
    "recall": Metric("Recall", "The share of photos with the concept that got the tag.", True),
    "f": Metric("F", "The harmonic mean of precision and recall.", True),
    "auc": Metric(
        "AUC", "The chance that a photo with the concept outscores one without it.", True
    ),
    "eer": Metric("EER", "The rate at which misses and false alarms are equally common.", False),
    "ap_interpolated": Metric(
        "Interpolated AP",
        "The best precision at a recall of at least 0, 0.1, ... 1, averaged.",
        True,
    ),
}
