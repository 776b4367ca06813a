import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import moderation.models.clients
import moderation.models.scenes
import moderation.models.webhooks


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Client",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
            options={
                "verbose_name": "client",
                "verbose_name_plural": "clients",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[("pass", "Pass"), ("review", "Review"), ("block", "Block")],
                        max_length=10,
                        verbose_name="decision",
                    ),
                ),
                ("category", models.TextField(blank=True, verbose_name="category")),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="decided"),
                ),
                ("audit", models.BooleanField(default=False, verbose_name="audit")),
                ("expired", models.BooleanField(default=False, verbose_name="expired")),
                ("undo", models.BooleanField(default=False, verbose_name="undo")),
                ("spread", models.BooleanField(default=False, verbose_name="with its wave")),
                ("wave", models.UUIDField(editable=False, null=True)),
                (
                    "client",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="moderation.client"
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewer",
                    ),
                ),
            ],
            options={
                "verbose_name": "decision",
                "verbose_name_plural": "decisions",
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="received")),
                ("reference", models.TextField(blank=True, verbose_name="client's id")),
                ("author", models.TextField(blank=True, verbose_name="author")),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("digest", models.CharField(blank=True, max_length=32)),
                ("erased", models.BooleanField(default=False, verbose_name="erased")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("in_review", "In review"), ("done", "Done")],
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("lease_until", models.DateTimeField(null=True)),
                (
                    "action",
                    models.CharField(
                        blank=True,
                        choices=[("pass", "Pass"), ("review", "Review"), ("block", "Block")],
                        max_length=10,
                        verbose_name="verdict",
                    ),
                ),
                ("score", models.FloatField(null=True, verbose_name="score")),
                ("verdict_json", models.TextField(blank=True)),
                ("shadow", models.BooleanField(default=False, verbose_name="shadow mode")),
                (
                    "decided_action",
                    models.CharField(
                        blank=True,
                        choices=[("pass", "Pass"), ("review", "Review"), ("block", "Block")],
                        max_length=10,
                        verbose_name="decision",
                    ),
                ),
                ("decided_category", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided")),
                ("expired", models.BooleanField(default=False)),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="moderation.client",
                        verbose_name="client",
                    ),
                ),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "messages",
                "permissions": [("export_message", "Can export messages")],
            },
        ),
        migrations.CreateModel(
            name="SampleImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField(verbose_name="source")),
                ("alive_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Scene",
            fields=[
                (
                    "slug",
                    models.SlugField(
                        help_text="What the API and the commands call it.",
                        primary_key=True,
                        serialize=False,
                        verbose_name="code",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                (
                    "ham_blocked_percent",
                    models.FloatField(
                        default=0.1,
                        validators=[
                            moderation.models.scenes.validate_budget,
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="good messages blocked, at most (%)",
                    ),
                ),
                (
                    "spam_passed_percent",
                    models.FloatField(
                        default=3.0,
                        validators=[
                            moderation.models.scenes.validate_budget,
                            django.core.validators.MaxValueValidator(99),
                        ],
                        verbose_name="spam passed, at most (%)",
                    ),
                ),
                (
                    "rfs",
                    models.FloatField(
                        blank=True,
                        help_text="The distance beyond which a message is safely spam. Leave it empty to follow the budgets.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="RFS",
                    ),
                ),
                (
                    "rfh",
                    models.FloatField(
                        blank=True,
                        help_text="The distance beyond which a message is safely good. Leave it empty to follow the budgets.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="RFH",
                    ),
                ),
                (
                    "minimum_risk",
                    models.BooleanField(
                        default=False,
                        help_text="Use RFS alone: pass all that is not safely spam.",
                        verbose_name="minimum-risk mode",
                    ),
                ),
                ("detectors", models.JSONField(blank=True, default=dict, verbose_name="detectors")),
                ("category_actions", models.JSONField(blank=True, default=dict, verbose_name="action by category")),
                (
                    "shadow",
                    models.BooleanField(
                        default=False,
                        help_text="Record and queue as usual, but always answer pass.",
                        verbose_name="shadow mode",
                    ),
                ),
                (
                    "audit_percent",
                    models.FloatField(
                        default=0.1,
                        help_text="The share of passed and blocked messages that reviewers check, to measure the true error rates.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="audited at random (%)",
                    ),
                ),
                (
                    "overdue_hours",
                    models.PositiveIntegerField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(8760),
                        ],
                        verbose_name="overdue after (hours)",
                    ),
                ),
                (
                    "overdue_action",
                    models.CharField(
                        choices=[("wait", "They keep waiting"), ("pass", "Pass"), ("block", "Block")],
                        default="wait",
                        max_length=10,
                        verbose_name="what happens to overdue items",
                    ),
                ),
                (
                    "daily_capacity",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="It limits nothing by itself. Budgets that fit it are proposed below.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="review capacity (items a day)",
                    ),
                ),
                (
                    "flag_review",
                    models.BooleanField(
                        default=True,
                        help_text="For OpenAI and Dify clients, which know only yes and no.",
                        verbose_name="review counts as flagged",
                    ),
                ),
                ("samples_erased_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "scene",
                "verbose_name_plural": "scenes",
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prefix", models.CharField(editable=False, max_length=12, verbose_name="starts with")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("scopes", models.JSONField(default=moderation.models.clients.default_scopes, verbose_name="scopes")),
                ("scenes", models.JSONField(blank=True, default=list, verbose_name="scenes")),
                (
                    "requests_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Leave it empty for no limit.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                        verbose_name="requests a minute",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("revoked_at", models.DateTimeField(editable=False, null=True, verbose_name="revoked")),
                ("window_start", models.FloatField(default=0, editable=False)),
                ("window_requests", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keys",
                        to="moderation.client",
                        verbose_name="client",
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
                "verbose_name_plural": "API keys",
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="receipt",
                        serialize=False,
                        to="moderation.decision",
                    ),
                ),
                ("step", models.BigIntegerField(db_index=True)),
                ("before_json", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("failures", models.PositiveIntegerField(default=0, verbose_name="failures")),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="next attempt")),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="moderation.decision",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="moderation.message",
                        verbose_name="message",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("outcome", models.TextField(verbose_name="outcome")),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attempts", to="moderation.delivery"
                    ),
                ),
            ],
            options={
                "verbose_name": "attempt",
                "verbose_name_plural": "attempts",
            },
        ),
        migrations.CreateModel(
            name="MailRecord",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="mail",
                        serialize=False,
                        to="moderation.message",
                    ),
                ),
                ("sender", models.TextField(blank=True, verbose_name="sender")),
                ("recipients", models.TextField(blank=True, verbose_name="recipients")),
                ("shown_sender", models.TextField(blank=True)),
                ("server", models.CharField(blank=True, max_length=64)),
                ("subject", models.TextField(blank=True, verbose_name="subject")),
                ("attachments", models.JSONField(default=list)),
                ("problem", models.TextField(blank=True)),
                ("rejected", models.BooleanField(default=False)),
                ("body_kept", models.BooleanField(default=True)),
                ("source_kept", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="moderation.message"
            ),
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(choices=[("spam", "Spam"), ("ham", "Ham")], max_length=4, verbose_name="label"),
                ),
                ("category", models.TextField(blank=True, verbose_name="category")),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("digest", models.CharField(db_index=True, editable=False, max_length=32)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="created"),
                ),
                (
                    "client",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="moderation.client",
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sample",
                        to="moderation.message",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="moderation.sampleimport",
                    ),
                ),
                (
                    "scene",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="moderation.scene", verbose_name="scene"
                    ),
                ),
            ],
            options={
                "verbose_name": "sample",
                "verbose_name_plural": "samples",
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("training", "Training"), ("mining", "Mining")], max_length=10, verbose_name="kind"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("nightly", models.BooleanField(default=False, verbose_name="nightly")),
                ("requested_at", models.DateTimeField(auto_now_add=True, verbose_name="requested")),
                ("started_at", models.DateTimeField(null=True, verbose_name="started")),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("lease_until", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0, verbose_name="progress")),
                ("stage", models.TextField(blank=True, verbose_name="stage")),
                ("outcome", models.TextField(blank=True, verbose_name="outcome")),
                ("figures", models.JSONField(default=dict)),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="requested by",
                    ),
                ),
                (
                    "scene",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="moderation.scene",
                        verbose_name="scene",
                    ),
                ),
            ],
            options={
                "verbose_name": "run",
                "verbose_name_plural": "runs",
                "ordering": ["-pk"],
            },
        ),
        migrations.AddField(
            model_name="message",
            name="scene",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, to="moderation.scene", verbose_name="scene"
            ),
        ),
        migrations.CreateModel(
            name="MailPolicy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "reject_on_block",
                    models.BooleanField(
                        default=False,
                        help_text="The milter refuses the mail, and its sender is told.",
                        verbose_name="reject on block",
                    ),
                ),
                (
                    "hold_on_review",
                    models.BooleanField(
                        default=False,
                        help_text="Menshen keeps the only copy until a reviewer passes it. Set up the release port first.",
                        verbose_name="hold on review",
                    ),
                ),
                (
                    "keep_passed",
                    models.BooleanField(
                        default=False,
                        help_text="Reviewers can then read and audit it. Otherwise only its envelope, subject and verdict are kept.",
                        verbose_name="keep the bodies of mail that passes",
                    ),
                ),
                (
                    "scene",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail_policy",
                        to="moderation.scene",
                        verbose_name="scene",
                    ),
                ),
            ],
            options={
                "verbose_name": "mail policy",
                "verbose_name_plural": "mail policies",
                "ordering": ["scene"],
            },
        ),
        migrations.CreateModel(
            name="SenderRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "sender",
                    models.CharField(
                        help_text="A domain also covers its subdomains.",
                        max_length=320,
                        verbose_name="address or domain",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("allow", "Allow"), ("block", "Block")], max_length=10, verbose_name="list"
                    ),
                ),
                (
                    "networks",
                    models.TextField(
                        blank=True,
                        help_text="IP addresses or networks, such as 192.0.2.0/24. Only the milter knows which server sent a mail.",
                        verbose_name="only from these servers",
                    ),
                ),
                (
                    "unverified",
                    models.BooleanField(
                        default=False,
                        help_text="Anyone can forge a sender's address, and so would get past the filter.",
                        verbose_name="allow from any server",
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=200, verbose_name="note")),
                (
                    "scene",
                    models.ForeignKey(
                        default="mail",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="moderation.scene",
                        verbose_name="scene",
                    ),
                ),
            ],
            options={
                "verbose_name": "sender rule",
                "verbose_name_plural": "sender rules",
                "ordering": ["sender"],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("verdict", "Verdict"),
                            ("word", "Word"),
                            ("decision", "Decision"),
                            ("outcome", "Outcome"),
                        ],
                        max_length=10,
                    ),
                ),
                ("day", models.DateField()),
                ("name", models.TextField(blank=True)),
                ("action", models.CharField(blank=True, max_length=10)),
                ("count", models.BigIntegerField()),
                ("counted_until", models.DateTimeField(db_index=True)),
                (
                    "scene",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="moderation.scene",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WaveKey",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="moderation.message"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=2000, verbose_name="URL")),
                (
                    "secret",
                    models.CharField(
                        default=moderation.models.webhooks.new_secret,
                        editable=False,
                        max_length=100,
                        verbose_name="secret",
                    ),
                ),
                (
                    "enabled",
                    models.BooleanField(
                        default=True,
                        help_text="While it is off, no new events are kept for it.",
                        verbose_name="enabled",
                    ),
                ),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("failed_rounds", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "client",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="moderation.client",
                        verbose_name="client",
                    ),
                ),
            ],
            options={
                "verbose_name": "webhook",
                "verbose_name_plural": "webhooks",
            },
        ),
        migrations.AddField(
            model_name="delivery",
            name="webhook",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="moderation.webhook",
                verbose_name="webhook",
            ),
        ),
        migrations.CreateModel(
            name="HeldMail",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="hold",
                        serialize=False,
                        to="moderation.mailrecord",
                    ),
                ),
                ("envelope", models.JSONField()),
                ("held_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="held")),
                ("released_at", models.DateTimeField(null=True, verbose_name="released")),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="next attempt")),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("failures", models.PositiveIntegerField(default=0, verbose_name="failures")),
                ("error", models.TextField(blank=True, verbose_name="last error")),
            ],
            options={
                "verbose_name": "held mail",
                "verbose_name_plural": "held mail",
            },
        ),
        migrations.CreateModel(
            name="MailSource",
            fields=[
                (
                    "record",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="source",
                        serialize=False,
                        to="moderation.mailrecord",
                    ),
                ),
                ("raw", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="QueueItem",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="queue_item",
                        serialize=False,
                        to="moderation.message",
                    ),
                ),
                ("category", models.TextField(blank=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("verdict", "The verdict was review"),
                            ("feedback", "The client disagreed"),
                            ("report", "A user reported it"),
                            ("audit", "Random audit"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("risk", models.FloatField()),
                ("queued_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("wave", models.UUIDField(null=True)),
                ("turn", models.FloatField(default=0)),
                ("doublings", models.PositiveSmallIntegerField(default=0)),
                ("claimed_by", models.UUIDField(null=True)),
                ("claimed_until", models.DateTimeField(null=True)),
                (
                    "scene",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="moderation.scene",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EntryHit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.TextField()),
                ("action", models.CharField(max_length=10)),
                ("upheld", models.BooleanField(null=True)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entry_hits", to="moderation.message"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["word", "upheld", "message"], name="hit_word")],
            },
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("wave__isnull", False)), fields=["wave", "id"], name="decision_wave"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(condition=models.Q(("audit", True)), fields=["created_at"], name="decision_audit"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")), fields=("kind",), name="one_run_a_kind"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(condition=models.Q(("status", "pending")), fields=["id"], name="message_pending"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("decided_at__isnull", False), ("expired", False)),
                fields=["digest", "scene"],
                name="message_decided",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("author__gt", "")), fields=["author", "client", "id"], name="message_author"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("reference__gt", "")), fields=("client", "reference"), name="message_reference"
            ),
        ),
        migrations.AddConstraint(
            model_name="senderrule",
            constraint=models.UniqueConstraint(fields=("sender", "scene"), name="one_rule_a_sender"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("kind", "day", "scene", "name", "action"), name="one_tally"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "pending")), fields=["webhook", "due_at"], name="delivery_due"
            ),
        ),
        migrations.AddIndex(
            model_name="heldmail",
            index=models.Index(condition=models.Q(("released_at", None)), fields=["due_at"], name="held_mail_due"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["turn"], name="queue_turn"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["scene", "turn"], name="queue_scene_turn"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["category", "turn"], name="queue_category_turn"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(fields=["wave", "turn"], name="queue_wave_turn"),
        ),
        migrations.AddIndex(
            model_name="queueitem",
            index=models.Index(
                condition=models.Q(("claimed_by__isnull", False)), fields=["claimed_by"], name="queue_claimed"
            ),
        ),
    ]
