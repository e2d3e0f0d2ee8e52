import uuid

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from labelpond_web.jobs.store import ContentField

KINDS = ("import", "review", "concepts", "answers", "removal", "masks", "undo", "restore")


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0004_bin"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            "ChangeSet",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey("datasets.dataset", models.CASCADE, related_name="changes"),
                ),
                ("key", models.UUIDField(default=uuid.uuid4)),
                (
                    "kind",
                    models.CharField(
                        max_length=10, choices=[(kind, kind.title()) for kind in KINDS]
                    ),
                ),
                ("note", models.CharField(max_length=300)),
                (
                    "target",
                    models.ForeignKey(
                        "datasets.changeset", models.SET_NULL, null=True, related_name="+"
                    ),
                ),
                ("created", models.DateTimeField(default=timezone.now)),
                (
                    "created_by",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
                    ),
                ),
                ("patch_bytes", models.BinaryField(default=b"")),
                ("slots", models.BinaryField(default=b"")),
                ("patch_file", ContentField(blank=True)),
                ("snapshot", ContentField(blank=True)),
                ("backlog", models.PositiveBigIntegerField(default=0)),
                ("digest", models.CharField(max_length=80, blank=True)),
                ("masks", models.JSONField(default=list)),
                ("label_schema", models.JSONField(null=True)),
            ],
            {"ordering": ["pk"]},
        ),
        migrations.AddField(
            "version",
            "change",
            models.OneToOneField("datasets.changeset", models.CASCADE, null=True),
        ),
        migrations.AddField(
            "import",
            "change",
            models.ForeignKey(
                "datasets.changeset", models.SET_NULL, null=True, related_name="imports"
            ),
        ),
        migrations.AddField("import", "labels", ContentField(blank=True)),
        migrations.AddField("import", "masks", models.JSONField(default=list)),
        migrations.AddField("dataset", "has_sidecars", models.BooleanField(default=False)),
        migrations.AddField("photo", "metadata", models.JSONField(default=dict)),
    ]
