from typing import Any

from django.db import migrations, models


def count(apps: Any, _: Any) -> None:
    for release in apps.get_model("releases", "Release").objects.filter(ready=True):
        strata = release.items.filter(fold__isnull=False).values_list("language", "choice", "fold", "sampled")
        release.tally = sorted(strata.annotate(models.Count("id")))
        release.save(update_fields=["tally"])


class Migration(migrations.Migration):
    dependencies = [("releases", "0003_fill_earlier_releases")]
    operations = [
        migrations.AddField(model_name="release", name="tally", field=models.JSONField(default=list)),
        migrations.RunPython(count, migrations.RunPython.noop),
    ]
