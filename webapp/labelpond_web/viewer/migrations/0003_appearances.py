import django.db.models.deletion
from django.db import migrations, models

import labelpond_web.jobs.store


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0004_bin"),
        ("jobs", "0003_gpu_queue"),
        ("viewer", "0002_label_schemas"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="maskedit",
            name="as_reference",
        ),
        migrations.CreateModel(
            name="CaseAppearance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("contrast", models.CharField(max_length=100)),
                (
                    "file",
                    labelpond_web.jobs.store.ContentField(blank=True, db_index=True, max_length=80),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="appearances",
                        to="datasets.case",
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
            ],
        ),
        migrations.DeleteModel(
            name="BoxSegmentation",
        ),
        migrations.AddConstraint(
            model_name="caseappearance",
            constraint=models.UniqueConstraint(fields=("case", "contrast"), name="one_appearance"),
        ),
    ]
