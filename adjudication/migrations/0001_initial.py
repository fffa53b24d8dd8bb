import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
        ('corpus', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='AgendaItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.IntegerField()),
                ('poll', models.IntegerField(default=1)),
                ('revealed', models.BooleanField(default=False)),
                ('deferred', models.BooleanField(default=False)),
                ('similar', models.JSONField(null=True)),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='agenda_items', to='annotation.task')),
            ],
        ),
        migrations.CreateModel(
            name='Remark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='remarks', to='adjudication.agendaitem')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='corpus.member')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('call_url', models.URLField(default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed', models.DateTimeField(null=True)),
                ('position', models.IntegerField(default=0)),
                ('show_names', models.BooleanField(default=False)),
                ('deadline', models.DateTimeField(null=True)),
                ('version', models.IntegerField(default=0)),
                ('talk', models.IntegerField(default=0)),
                ('turnout', models.IntegerField(default=0)),
                ('participants', models.ManyToManyField(related_name='sessions', to='corpus.member')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to='corpus.project')),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('choice', models.TextField()),
                ('reason', models.TextField(default='')),
                ('mark', models.CharField(choices=[('precedent', 'Precedent'), ('gap', 'Gap in the guidelines')], default='', max_length=10)),
                ('current', models.BooleanField(default=True)),
                ('reopened', models.DateTimeField(null=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='corpus.member')),
                ('reopened_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='corpus.member')),
                ('task', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='annotation.task')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='decisions', to='adjudication.session')),
            ],
        ),
        migrations.AddField(
            model_name='agendaitem',
            name='session',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='agenda', to='adjudication.session'),
        ),
        migrations.CreateModel(
            name='Ballot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('poll', models.IntegerField()),
                ('choice', models.TextField()),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='ballots', to='adjudication.agendaitem')),
                ('member', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='corpus.member')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('item', 'poll', 'member'), name='one_ballot')],
            },
        ),
        migrations.AddConstraint(
            model_name='session',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_session_number'),
        ),
        migrations.AddConstraint(
            model_name='decision',
            constraint=models.UniqueConstraint(condition=models.Q(('current', True)), fields=('task',), name='one_decision'),
        ),
        migrations.AddConstraint(
            model_name='agendaitem',
            constraint=models.UniqueConstraint(fields=('session', 'position'), name='one_agenda_position'),
        ),
    ]
