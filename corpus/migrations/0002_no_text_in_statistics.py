from typing import Any

from django.db import migrations


def keep_text_out_of_statistics(apps: Any, schema_editor: Any) -> None:
    """PostgreSQL's planner keeps sample values of each column, where an erased comment would live on."""
    if schema_editor.connection.vendor == "postgresql":
        for column in ("text", "folded", "origin_id"):
            schema_editor.execute(f"ALTER TABLE corpus_comment ALTER COLUMN {column} SET STATISTICS 0")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial")]
    operations = [migrations.RunPython(keep_text_out_of_statistics, migrations.RunPython.noop)]
