import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('corpus', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Labeller',
            fields=[
                ('member', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='labeller', serialize=False, to='corpus.member')),
                ('guideline_seen', models.IntegerField(default=0)),
                ('practice_attempts', models.IntegerField(default=0)),
                ('trained', models.BooleanField(default=False)),
                ('paused', models.BooleanField(default=False)),
                ('set_aside', models.BooleanField(default=False)),
                ('own_limit', models.PositiveIntegerField(null=True)),
                ('break_minutes', models.PositiveSmallIntegerField(default=30)),
                ('blur', models.BooleanField(default=False)),
                ('background', models.JSONField(default=dict)),
                ('votes', models.IntegerField(default=0)),
                ('seconds', models.FloatField(default=0)),
                ('day', models.IntegerField(default=0)),
                ('day_votes', models.IntegerField(default=0)),
                ('last_vote', models.FloatField(default=0)),
                ('haste', models.IntegerField(default=0)),
                ('hasty_runs', models.IntegerField(default=0)),
                ('since_gold', models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Example',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('use', models.CharField(choices=[('practice', 'Practice'), ('gold', 'Gold')], max_length=8)),
                ('text', models.TextField(default='')),
                ('language', models.CharField(default='', max_length=16)),
                ('choice', models.TextField()),
                ('explanation', models.TextField(default='')),
                ('comment', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='example', to='corpus.comment')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examples', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=16)),
                ('request_id', models.CharField(max_length=100)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('comment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flags', to='corpus.comment')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='flags', to='corpus.member')),
            ],
        ),
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('pilot', 'Pilot'), ('main', 'Main'), ('relabel', 'Relabel'), ('imported', 'Imported'), ('gold', 'Gold')], max_length=10)),
                ('name', models.CharField(max_length=100)),
                ('required', models.PositiveSmallIntegerField()),
                ('paused', models.BooleanField(default=False)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Lane',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=16)),
                ('priority', models.SmallIntegerField()),
                ('last_ticket', models.BigIntegerField(default=0)),
                ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lanes', to='annotation.round')),
            ],
        ),
        migrations.CreateModel(
            name='Scheme',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('definition', models.TextField()),
                ('version', models.IntegerField(default=1)),
                ('span', models.PositiveSmallIntegerField(default=2)),
                ('pass_mark', models.PositiveSmallIntegerField(default=0)),
                ('gold_every', models.PositiveSmallIntegerField(default=20)),
                ('agreeing', models.PositiveSmallIntegerField(default=0)),
                ('imported_rule', models.CharField(default='unanimous', max_length=12)),
                ('support_url', models.URLField(default='https://findahelpline.com')),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='scheme', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('ready', 'Ready'), ('held', 'Held'), ('excluded', 'Excluded'), ('erased', 'Erased')], max_length=8)),
                ('language', models.CharField(max_length=16)),
                ('ticket', models.BigIntegerField(default=0)),
                ('priority', models.SmallIntegerField(db_default=0)),
                ('required', models.PositiveSmallIntegerField()),
                ('extra', models.PositiveSmallIntegerField(db_default=0)),
                ('open_slots', models.PositiveSmallIntegerField()),
                ('finished', models.BooleanField(default=False)),
                ('revealed', models.BooleanField(db_default=False)),
                ('replaced', models.BooleanField(db_default=False)),
                ('pattern', models.TextField(default='')),
                ('blind_pattern', models.TextField(default='')),
                ('signed_pattern', models.TextField(db_default='')),
                ('day', models.CharField(db_default='', max_length=10)),
                ('guideline', models.IntegerField(db_default=0)),
                ('given', models.TextField(default='')),
                ('comment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='corpus.comment')),
                ('lane', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='annotation.lane')),
                ('round', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotation.round')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('done', 'Done'), ('skipped', 'Skipped'), ('expired', 'Expired')], max_length=8)),
                ('expires', models.FloatField()),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='corpus.member')),
                ('task', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='annotation.task')),
            ],
        ),
        migrations.CreateModel(
            name='Vote',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('choice', models.TextField()),
                ('standing', models.CharField(choices=[('counted', 'Counted'), ('superseded', 'Superseded'), ('extra', 'Extra'), ('aside', 'Aside')], max_length=10)),
                ('blind', models.BooleanField(default=True)),
                ('request_id', models.CharField(default='', max_length=100)),
                ('guideline', models.IntegerField(null=True)),
                ('seconds', models.FloatField(db_default=0)),
                ('unsure', models.BooleanField(db_default=False)),
                ('note', models.TextField(db_default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='votes', to='corpus.member')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='votes', to='annotation.task')),
            ],
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to='corpus.comment')),
                ('member', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to='corpus.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('member', 'comment'), name='one_exposure')],
            },
        ),
        migrations.CreateModel(
            name='Guideline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.IntegerField()),
                ('definition', models.TextField()),
                ('text', models.TextField(default='')),
                ('glossary', models.JSONField(default=dict)),
                ('change', models.TextField(default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='guidelines', to='corpus.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'version'), name='one_guideline_version')],
            },
        ),
        migrations.CreateModel(
            name='Cursor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ticket', models.BigIntegerField()),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='corpus.member')),
                ('lane', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='annotation.lane')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('member', 'lane'), name='one_cursor')],
            },
        ),
        migrations.CreateModel(
            name='PracticeAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('choice', models.TextField()),
                ('example', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='annotation.example')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='practice_answers', to='corpus.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('example', 'member'), name='one_practice_answer')],
            },
        ),
        migrations.AddConstraint(
            model_name='lane',
            constraint=models.UniqueConstraint(fields=('round', 'language', 'priority'), name='one_lane'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('open_slots__gt', 0)), fields=['lane', 'ticket'], name='task_queue'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(fields=['round', 'replaced', 'state', 'language', 'finished', 'given', 'pattern', 'blind_pattern'], name='task_tally'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('signed_pattern__gt', '')), fields=['round', 'replaced', 'state', 'language', 'signed_pattern'], name='task_signed'),
        ),
        migrations.AddIndex(
            model_name='task',
            index=models.Index(condition=models.Q(('day__gt', '')), fields=['round', 'state', 'language', 'day', 'guideline', 'blind_pattern'], name='task_dated'),
        ),
        migrations.AddConstraint(
            model_name='task',
            constraint=models.UniqueConstraint(fields=('comment', 'round'), name='one_task'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'leased')), fields=['member'], name='assignment_leased'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('state', 'skipped')), fields=['task'], name='assignment_skipped'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('task', 'member'), name='one_assignment'),
        ),
        migrations.AddIndex(
            model_name='vote',
            index=models.Index(fields=['member', 'created'], name='vote_member'),
        ),
        migrations.AddIndex(
            model_name='vote',
            index=models.Index(condition=models.Q(('standing', 'aside')), fields=['member'], name='vote_aside'),
        ),
        migrations.AddIndex(
            model_name='vote',
            index=models.Index(condition=models.Q(('unsure', True)), fields=['task'], name='vote_unsure'),
        ),
        migrations.AddConstraint(
            model_name='vote',
            constraint=models.UniqueConstraint(condition=models.Q(('standing', 'counted')), fields=('task', 'member'), name='one_vote'),
        ),
    ]
