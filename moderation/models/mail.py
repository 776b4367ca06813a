from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.messages import Message
from moderation.models.scenes import MAIL_SCENE, Scene


class MailPolicy(models.Model):
    """What a scene does with mail beyond tagging it. A scene without one only tags."""

    scene = models.OneToOneField(Scene, models.CASCADE, related_name="mail_policy", verbose_name=_("scene"))
    reject_on_block = models.BooleanField(
        _("reject on block"), default=False, help_text=_("The milter refuses the mail, and its sender is told.")
    )
    hold_on_review = models.BooleanField(
        _("hold on review"),
        default=False,
        help_text=_("Menshen keeps the only copy until a reviewer passes it. Set up the release port first."),
    )
    keep_passed = models.BooleanField(
        _("keep the bodies of mail that passes"),
        default=False,
        help_text=_("Reviewers can then read and audit it. Otherwise only its envelope, subject and verdict are kept."),
    )

    class Meta:
        ordering = ["scene"]
        verbose_name = _("mail policy")
        verbose_name_plural = _("mail policies")

    def __str__(self) -> str:
        return str(self.scene)


class SenderRule(models.Model):
    """A line of a scene's allow list or block list."""

    class Kind(models.TextChoices):
        ALLOW = "allow", _("Allow")
        BLOCK = "block", _("Block")

    scene = models.ForeignKey(Scene, models.CASCADE, default=MAIL_SCENE, related_name="+", verbose_name=_("scene"))
    sender = models.CharField(
        _("address or domain"), max_length=320, help_text=_("A domain also covers its subdomains.")
    )
    kind = models.CharField(_("list"), max_length=10, choices=Kind)
    networks = models.TextField(
        _("only from these servers"),
        blank=True,
        help_text=_("IP addresses or networks, such as 192.0.2.0/24. Only the milter knows which server sent a mail."),
    )
    unverified = models.BooleanField(
        _("allow from any server"),
        default=False,
        help_text=_("Anyone can forge a sender's address, and so would get past the filter."),
    )
    note = models.CharField(_("note"), max_length=200, blank=True)

    class Meta:
        ordering = ["sender"]
        verbose_name = _("sender rule")
        verbose_name_plural = _("sender rules")
        constraints = [models.UniqueConstraint(fields=["sender", "scene"], name="one_rule_a_sender")]

    def __str__(self) -> str:
        return self.sender

    @property
    def lacks_proof(self) -> bool:
        """Whether it would let a forged sender through, without anyone having accepted that."""
        return self.kind == self.Kind.ALLOW and not (self.networks.strip() or self.unverified)


class MailRecord(models.Model):
    """What a message has besides its text when it is a mail. Erasure deletes it, with its source and its hold."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="mail")
    # From the envelope, or from the headers of mail that came without one.
    sender = models.TextField(_("sender"), blank=True)
    recipients = models.TextField(_("recipients"), blank=True)
    shown_sender = models.TextField(blank=True)  # the From header
    server = models.CharField(max_length=64, blank=True)  # the address of the SMTP client
    subject = models.TextField(_("subject"), blank=True)
    attachments = models.JSONField(default=list)  # each with name, type and size
    problem = models.TextField(blank=True)  # why it was not read in full
    rejected = models.BooleanField(default=False)
    body_kept = models.BooleanField(default=True)
    source_kept = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.subject


class MailSource(models.Model):
    """A mail's bytes, in a table of their own so that no list ever loads them."""

    record = models.OneToOneField(MailRecord, models.CASCADE, primary_key=True, related_name="source")
    raw = models.BinaryField()

    def __str__(self) -> str:
        return str(self.record_id)


class HeldMail(models.Model):
    """A mail that the milter took out of delivery. Until it is released, its source here is the only copy."""

    record = models.OneToOneField(MailRecord, models.CASCADE, primary_key=True, related_name="hold")
    envelope = models.JSONField()  # with the recipients who have yet to get it
    held_at = models.DateTimeField(_("held"), default=timezone.now)
    released_at = models.DateTimeField(_("released"), null=True)
    due_at = models.DateTimeField(_("next attempt"), default=timezone.now)
    lease_until = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(_("failures"), default=0)
    error = models.TextField(_("last error"), blank=True)

    class Meta:
        verbose_name = _("held mail")
        verbose_name_plural = _("held mail")
        indexes = [models.Index(fields=["due_at"], condition=Q(released_at=None), name="held_mail_due")]

    def __str__(self) -> str:
        return self.record_id.hex

    @property
    def state(self) -> str:
        if self.released_at:
            return str(_("Released"))
        decision = self.record.message.decided_action
        if decision == "pass":
            return str(_("Release failed") if self.failures else _("Being released"))
        return str(_("Blocked, not delivered") if decision == "block" else _("Held for review"))
