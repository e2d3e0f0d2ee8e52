from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0003_applied_reviews")]

    operations = [
        migrations.AlterField(
            "review",
            "base",
            models.ForeignKey("datasets.changeset", models.CASCADE, related_name="+"),
        ),
    ]
