"""Gives releases frozen without splits what a dataset card needs. Fold 0 becomes the test set, and fold 1 dev."""

from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Count, Sum


def fill(apps: Any, _: Any) -> None:
    for release in apps.get_model("releases", "Release").objects.filter(ready=True):
        summary, gold = release.summary, release.items.filter(fold__isnull=False)
        if "options" in summary:
            continue
        first_train = min(release.folds - 1, 2)
        gold.update(split="train")
        gold.filter(fold__lt=first_train).update(split="dev")
        gold.filter(fold=0).update(split="test")
        release.items.filter(comment__labelled=True).update(drawn="imported")
        for level in summary["levels"]:
            level["withheld"] = []
            for row in level["classes"]:
                row["splits"] = [sum(row["folds"][first_train:]), sum(row["folds"][1:first_train]), row["folds"][0]]
        share = 100 // release.folds
        splits = Counter(dict(gold.values_list("split").annotate(Count("id"))))
        sizes = gold.values_list("language").annotate(Count("id"), Sum("comment__tokens"), Sum("comment__characters"))
        summary["consensus"]["annotators"] = release.project.annotators
        summary |= {
            "options": {
                "folds": release.folds,
                "seed": release.seed,
                "split": f"{100 - share * first_train},{share * (first_train - 1)},{share}",
                "together": "copies",
                "rewordings": summary.pop("rewordings"),
                "context": False,
            },
            "splits": {part: splits[part] for part in ("train", "dev", "test")},
            "drawn": dict(gold.values_list("drawn").annotate(Count("id"))),
            "released": {language: row for language, *row in sizes},
            "background": {"counts": []},
            # These were not recorded.
            **{name: {} for name in ("raw", "annotators", "formats", "file_rows")},
            **{name: [] for name in ("posted", "imported", "labelled", "prevalence")},
            **dict.fromkeys(("videos", "sampled", "moved"), 0),
        }
        release.save(update_fields=["summary"])


class Migration(migrations.Migration):
    dependencies = [("releases", "0002_splits_and_sharing")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
