from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0006_convert_versions")]

    operations = [
        migrations.AlterField(
            "version", "change", models.OneToOneField("datasets.changeset", models.CASCADE)
        ),
        migrations.RemoveField("version", "labels"),
    ]
