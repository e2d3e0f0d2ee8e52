from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]

    operations = [
        migrations.AddField("run", "mask_schema", models.JSONField(default=dict)),
        migrations.AddField("run", "regions", models.JSONField(default=list)),
    ]
