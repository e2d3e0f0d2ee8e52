import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("results", "0002_preparations_and_digests"),
    ]

    operations = [
        migrations.CreateModel(
            name="MendedOutcome",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mend_id", models.PositiveBigIntegerField()),
                ("previous_mend_id", models.PositiveBigIntegerField()),
                ("outcome_json", models.TextField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mended_outcomes",
                        to="results.caseresult",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("result", "mend_id", "previous_mend_id"), name="one_mended_outcome"
                    )
                ],
            },
        ),
    ]
