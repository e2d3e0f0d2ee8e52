import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import labelpond_web.jobs.store


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                ("note", models.CharField(blank=True, max_length=2000)),
                ("is_starred", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("launched", "Launched"),
                            ("applied", "Applied"),
                            ("rescored", "Rescored"),
                            ("imported", "Imported"),
                        ],
                        default="launched",
                        max_length=10,
                    ),
                ),
                ("preset", models.CharField(max_length=60)),
                ("parameters", models.JSONField()),
                ("settings", models.JSONField()),
                ("changes", models.JSONField()),
                ("seed", models.PositiveIntegerField()),
                ("libraries", models.JSONField(default=dict)),
                ("metrics", models.JSONField(default=dict)),
                ("validation", models.JSONField(default=dict)),
                (
                    "model",
                    labelpond_web.jobs.store.ContentField(blank=True, db_index=True, max_length=80),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="owning_%(class)s",
                        to="jobs.job",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="derived",
                        to="runs.run",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="datasets.version",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
