from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="importproblem",
            index=models.Index(fields=["-imported", "-finding", "id"], name="report_order"),
        ),
    ]
