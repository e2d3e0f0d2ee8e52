import secrets

from django.db import migrations, models


def give_each_a_secret(apps, schema_editor):
    datasets = apps.get_model("datasets", "Dataset")._base_manager
    for pk in list(datasets.values_list("pk", flat=True)):
        datasets.filter(pk=pk).update(secret=secrets.token_hex())


class Migration(migrations.Migration):
    dependencies = [("datasets", "0007_versions_by_change_sets")]

    operations = [
        migrations.AddField(
            "case", "patient_key", models.CharField(blank=True, default="", max_length=64)
        ),
        migrations.AddField(
            "case", "study_key", models.CharField(blank=True, default="", max_length=64)
        ),
        migrations.AddField("dataset", "last_code", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "dataset", "secret", models.CharField(default=secrets.token_hex, max_length=64)
        ),
        migrations.RunPython(give_each_a_secret, migrations.RunPython.noop),
    ]
