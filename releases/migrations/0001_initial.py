import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('adjudication', '0001_initial'),
        ('corpus', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.IntegerField()),
                ('ready', models.BooleanField(default=False)),
                ('folds', models.IntegerField()),
                ('seed', models.BigIntegerField()),
                ('taxonomy', models.TextField()),
                ('summary', models.JSONField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='corpus.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='ReleaseItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=16)),
                ('choice', models.TextField()),
                ('rule', models.CharField(max_length=12)),
                ('group', models.BigIntegerField()),
                ('fold', models.SmallIntegerField(null=True)),
                ('copies', models.IntegerField()),
                ('votes', models.TextField()),
                ('comment', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='corpus.comment')),
                ('decision', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='adjudication.decision')),
                ('release', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='releases.release')),
            ],
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('project', 'version'), name='one_version'),
        ),
        migrations.AddConstraint(
            model_name='releaseitem',
            constraint=models.UniqueConstraint(fields=('release', 'comment'), name='one_release_item'),
        ),
    ]
