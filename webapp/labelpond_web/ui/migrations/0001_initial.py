from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("browser", models.CharField(db_index=True, max_length=64)),
                ("time", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("location", models.TextField(blank=True)),
                ("cookies", models.TextField(blank=True)),
            ],
        ),
    ]
