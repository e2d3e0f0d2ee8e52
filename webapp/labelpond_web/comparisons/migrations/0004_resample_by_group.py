from django.db import migrations


def forget_resamples(apps, schema_editor):
    """They drew duplicates apart, and so cannot be paired with new ones. Comparing redoes them."""
    jobs = apps.get_model("comparisons", "Resampling").objects.values("job")
    apps.get_model("jobs", "Job").objects.filter(pk__in=jobs).delete()


class Migration(migrations.Migration):
    dependencies = [("comparisons", "0003_bin")]
    operations = [migrations.RunPython(forget_resamples, migrations.RunPython.noop)]
