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
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('main', 'Main'), ('imported', 'Imported')], max_length=10)),
                ('name', models.CharField(max_length=100)),
                ('required', models.PositiveSmallIntegerField()),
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
                ('required', models.PositiveSmallIntegerField()),
                ('open_slots', models.PositiveSmallIntegerField()),
                ('finished', models.BooleanField(default=False)),
                ('revealed', models.BooleanField(default=False)),
                ('pattern', models.TextField(default='')),
                ('blind_pattern', models.TextField(default='')),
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
                ('standing', models.CharField(choices=[('counted', 'Counted'), ('superseded', 'Superseded'), ('extra', 'Extra')], max_length=10)),
                ('blind', models.BooleanField(default=True)),
                ('request_id', models.CharField(default='', max_length=100)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='votes', to='corpus.member')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='votes', to='annotation.task')),
            ],
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='corpus.comment')),
                ('member', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='corpus.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('member', 'comment'), name='one_exposure')],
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
            index=models.Index(fields=['round', 'state', 'language', 'finished', 'given', 'pattern', 'blind_pattern'], name='task_tally'),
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
        migrations.AddConstraint(
            model_name='vote',
            constraint=models.UniqueConstraint(condition=models.Q(('standing', 'counted')), fields=('task', 'member'), name='one_vote'),
        ),
    ]
