from typing import Any

from django.db import migrations, models

NAMES = {"majority": "Commonest class", "default": "TF-IDF and linear SVM"}


def keep_results(apps: Any, _: Any) -> None:
    """Every result so far is a finished one, and keeps the name of the model that really made it."""
    results = apps.get_model("baselines", "Result").objects
    for result in results.all():
        result.scores["by_fold"] = {"macro_f1": result.scores.pop("fold_macro_f1")}
        results.filter(pk=result.pk).update(state="done", name=NAMES[result.model], scores=result.scores)
    # A run in mid-course has no plan of cells for a worker to follow.
    unfinished = apps.get_model("corpus", "Job").objects.filter(kind="baseline", state__in=["queued", "running"])
    unfinished.update(state="failed", error="Mandram was upgraded while it ran. Train again.")


class Migration(migrations.Migration):
    dependencies = [("baselines", "0001_initial")]

    operations = [
        migrations.AlterField("result", "model", models.CharField(max_length=200)),
        migrations.AlterField("result", "scores", models.JSONField(default=dict)),
        migrations.AddField("result", "name", models.TextField(default="")),
        migrations.AddField("result", "recipe", models.JSONField(default=dict)),
        migrations.AddField("result", "reason", models.TextField(default="")),
        migrations.AddField(
            "result",
            "state",
            models.CharField(
                choices=[("waiting", "Waiting"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                default="waiting",
                max_length=8,
            ),
        ),
        migrations.AddField("result", "bundle", models.IntegerField(default=0)),
        migrations.AddField("result", "attempt", models.IntegerField(default=0)),
        migrations.AddField("result", "heartbeat", models.DateTimeField(null=True)),
        migrations.AddField("result", "estimate", models.FloatField(default=0)),
        migrations.CreateModel(
            "FoldResult",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fold", models.SmallIntegerField()),
                ("seconds", models.FloatField()),
                ("answers", models.JSONField()),
                ("result", models.ForeignKey("baselines.result", models.CASCADE, related_name="folds", db_index=False)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("result", "fold"), name="one_fold_result")]},
        ),
        migrations.RunPython(keep_results, migrations.RunPython.noop),
    ]
