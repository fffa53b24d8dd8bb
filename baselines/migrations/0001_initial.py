import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('corpus', '0001_initial'),
        ('releases', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Result',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=16)),
                ('level', models.CharField(max_length=30)),
                ('model', models.CharField(max_length=60)),
                ('items', models.IntegerField()),
                ('scores', models.JSONField()),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='corpus.job')),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='releases.release')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('job', 'language', 'level', 'model'), name='one_result')],
            },
        ),
    ]
