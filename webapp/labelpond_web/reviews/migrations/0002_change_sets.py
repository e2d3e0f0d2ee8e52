from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial"), ("datasets", "0007_versions_by_change_sets")]

    operations = [
        migrations.AddField(
            "review",
            "base",
            models.ForeignKey("datasets.changeset", models.CASCADE, null=True, related_name="+"),
        ),
        migrations.AddField(
            "item",
            "ruling",
            models.ForeignKey("reviews.verdict", models.SET_NULL, null=True, related_name="+"),
        ),
        migrations.AddField("item", "tally", models.TextField(blank=True, default="")),
        migrations.AddField(
            "item",
            "applied",
            models.ForeignKey("datasets.changeset", models.SET_NULL, null=True, related_name="+"),
        ),
        migrations.AddField("item", "is_applied", models.BooleanField(default=False)),
        migrations.AddField("verdict", "denied", models.JSONField(null=True)),
    ]
