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
            name="AllowedPhrase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "phrase",
                    models.CharField(
                        help_text="Hits that lie wholly inside it are cancelled.", max_length=100, verbose_name="phrase"
                    ),
                ),
                ("folded", models.TextField(editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
            ],
            options={
                "verbose_name": "allowed phrase",
                "verbose_name_plural": "allowed phrases",
            },
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        help_text="What verdicts and files call it.", max_length=50, unique=True, verbose_name="code"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="What pages call it, if not its code.",
                        max_length=100,
                        verbose_name="name",
                    ),
                ),
            ],
            options={
                "verbose_name": "category",
                "verbose_name_plural": "categories",
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("word", "New word"),
                            ("disguise", "New disguise"),
                            ("allow", "Allowed phrase"),
                            ("unless", "Unless rule"),
                            ("requires", "Requires rule"),
                            ("retire", "Retirement"),
                        ],
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                ("word", models.TextField(blank=True, verbose_name="word")),
                ("target", models.TextField(blank=True)),
                ("category", models.TextField(blank=True, verbose_name="category")),
                (
                    "action",
                    models.CharField(
                        blank=True,
                        choices=[("observe", "Observe"), ("mask", "Mask"), ("review", "Review"), ("block", "Block")],
                        max_length=10,
                        verbose_name="action",
                    ),
                ),
                ("probability", models.FloatField(verbose_name="probability")),
                ("reasons", models.JSONField(default=list)),
                ("backtest", models.JSONField(default=dict)),
                ("example_samples", models.JSONField(default=list)),
                ("example_messages", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("approved", "Approved"), ("rejected", "Rejected")],
                        default="pending",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "proposed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "candidate",
                "verbose_name_plural": "candidates",
                "ordering": ["-probability", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=100, verbose_name="word")),
                ("folded", models.TextField(editable=False, unique=True)),
                (
                    "action",
                    models.CharField(
                        choices=[("observe", "Observe"), ("mask", "Mask"), ("review", "Review"), ("block", "Block")],
                        default="review",
                        max_length=10,
                        verbose_name="action",
                    ),
                ),
                (
                    "requires",
                    models.TextField(
                        blank=True, help_text="Hit only when one of these words is near.", verbose_name="requires"
                    ),
                ),
                (
                    "unless",
                    models.TextField(
                        blank=True, help_text="Never hit when one of these words is near.", verbose_name="unless"
                    ),
                ),
                (
                    "variants",
                    models.TextField(
                        blank=True, help_text="Other spellings and allusions of the word.", verbose_name="variants"
                    ),
                ),
                (
                    "scenes",
                    models.TextField(
                        blank=True, help_text="Choose none to use it in every scene.", verbose_name="scenes"
                    ),
                ),
                (
                    "exact",
                    models.BooleanField(
                        default=False, help_text="Do not look for disguises.", verbose_name="exact only"
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                ("note", models.TextField(blank=True, verbose_name="note")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="lexicon.category",
                        to_field="code",
                        verbose_name="category",
                    ),
                ),
            ],
            options={
                "verbose_name": "entry",
                "verbose_name_plural": "entries",
            },
        ),
        migrations.CreateModel(
            name="LexiconVersion",
            fields=[
                ("number", models.PositiveIntegerField(primary_key=True, serialize=False, verbose_name="version")),
                ("summary", models.CharField(max_length=200, verbose_name="summary")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("entry_count", models.PositiveIntegerField(verbose_name="entries")),
                ("change_count", models.PositiveIntegerField(verbose_name="changes")),
                ("format", models.PositiveSmallIntegerField()),
                ("checksum", models.CharField(max_length=64)),
                ("data", models.BinaryField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="author",
                    ),
                ),
            ],
            options={
                "verbose_name": "lexicon version",
                "verbose_name_plural": "lexicon versions",
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.TextField(db_index=True, verbose_name="word")),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="lexicon.lexiconversion"
                    ),
                ),
            ],
        ),
    ]
