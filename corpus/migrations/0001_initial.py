import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=12)),
                ('params', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_index=True, default='queued', max_length=8)),
                ('attempt', models.IntegerField(default=0)),
                ('step', models.CharField(default='', max_length=200)),
                ('done', models.BigIntegerField(default=0)),
                ('total', models.BigIntegerField(default=0)),
                ('result', models.JSONField(default=dict)),
                ('error', models.TextField(default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('heartbeat', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(unique=True)),
                ('name', models.CharField(max_length=100)),
                ('languages', models.JSONField(default=list)),
                ('annotators', models.PositiveSmallIntegerField(default=3)),
                ('daily_limit', models.PositiveIntegerField(default=500)),
                ('simulated', models.BooleanField(default=False)),
                ('installation', models.CharField(max_length=12)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255, unique=True)),
                ('heartbeat', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('first', models.BigIntegerField()),
                ('last', models.BigIntegerField()),
                ('stored', models.BooleanField(default=False)),
                ('report', models.JSONField(default=dict)),
                ('job', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='batch', to='corpus.job')),
            ],
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='MaskedName',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=16)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='masked_names', to='corpus.project')),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='corpus.project'),
        ),
        migrations.CreateModel(
            name='ErasedAuthor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=16)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='erased_authors', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.BigIntegerField()),
                ('video_id', models.CharField(default='', max_length=100)),
                ('title', models.TextField(default='')),
                ('excluded', models.TextField(default='')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('ready', 'Ready'), ('held', 'Held'), ('excluded', 'Excluded'), ('erased', 'Erased')], max_length=8)),
                ('language', models.CharField(max_length=16)),
                ('context_only', models.BooleanField(default=False)),
                ('labelled', models.BooleanField(default=False)),
                ('thread', models.BigIntegerField()),
                ('position', models.IntegerField()),
                ('speaker', models.IntegerField()),
                ('posted', models.FloatField(null=True)),
                ('group', models.BigIntegerField(db_index=True)),
                ('key', models.BigIntegerField()),
                ('link', models.BigIntegerField(null=True)),
                ('parent_link', models.BigIntegerField(null=True)),
                ('root_link', models.BigIntegerField(null=True)),
                ('text_hash', models.BigIntegerField()),
                ('authors', models.TextField()),
                ('names', models.TextField()),
                ('tokens', models.IntegerField()),
                ('characters', models.IntegerField()),
                ('held_reason', models.CharField(max_length=200)),
                ('amended', models.DateTimeField(null=True)),
                ('origin_id', models.TextField()),
                ('folded', models.TextField()),
                ('text', models.TextField()),
                ('fingerprint', models.BinaryField()),
                ('parent', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, to='corpus.comment')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='corpus.project')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='corpus.source')),
            ],
        ),
        migrations.CreateModel(
            name='Token',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('alias', models.CharField(max_length=150)),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('adjudicator', 'Adjudicator'), ('coordinator', 'Coordinator')], max_length=12)),
                ('languages', models.JSONField(default=list)),
                ('active', models.BooleanField(default=True)),
                ('consented', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='corpus.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('user', 'project'), name='one_membership')],
            },
        ),
        migrations.AddConstraint(
            model_name='source',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_source'),
        ),
        migrations.AddIndex(
            model_name='comment',
            index=models.Index(fields=['project', 'context_only', 'state', 'language'], name='comment_counts'),
        ),
        migrations.AddIndex(
            model_name='comment',
            index=models.Index(fields=['thread', 'position'], name='comment_thread'),
        ),
    ]
