from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("viewer", "0003_appearances"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="maskedit",
            name="scores_json",
        ),
    ]
