"""Django 5 wrote `NOT expired` where Django 6.1 writes `expired = 0`, and SQLite matches a partial index by its text."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("moderation", "0003_retention")]

    operations = [
        migrations.RemoveIndex("message", "message_decided"),
        migrations.AddIndex(
            "message",
            models.Index(
                fields=["digest", "scene"],
                condition=models.Q(decided_at__isnull=False, expired=False),
                name="message_decided",
            ),
        ),
        migrations.RemoveIndex("decision", "decision_audit"),
        migrations.AddIndex(
            "decision", models.Index(fields=["created_at"], condition=models.Q(audit=True), name="decision_audit")
        ),
    ]
