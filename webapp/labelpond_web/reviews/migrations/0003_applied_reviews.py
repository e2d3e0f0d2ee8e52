"""Gives each review its base, and marks the items whose corrections a version holds already."""

from django.db import migrations
from django.db.models import Q


def link_change_sets(apps, schema_editor):
    change_sets = apps.get_model("datasets", "ChangeSet").objects
    for review in apps.get_model("reviews", "Review").objects.all():
        review.base_id = review.run.version.change_id
        review.save(update_fields=["base"])
        note = f"Corrections from the review “{review.name}”"[:300]
        applied = change_sets.filter(dataset=review.run.dataset_id, note=note)
        for change in applied.order_by("pk"):
            later = Q(verdicts__decided__isnull=True) | Q(verdicts__decided__gt=change.created)
            unsettled = review.items.filter(later).values("pk")
            items = review.items.filter(is_applied=False).exclude(pk__in=unsettled)
            items.update(applied=change, is_applied=True)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_change_sets"), ("runs", "0003_bin")]

    operations = [migrations.RunPython(link_change_sets, migrations.RunPython.noop)]
