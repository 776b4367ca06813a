from moderation.models.clients import ApiKey, Client, Scope
from moderation.models.decisions import Decision
from moderation.models.mail import HeldMail, MailPolicy, MailRecord, MailSource, SenderRule
from moderation.models.messages import Action, EntryHit, Message, Status, Tally
from moderation.models.processes import Process
from moderation.models.queue import QueueItem, Reason
from moderation.models.retention import RetentionMark, Spared
from moderation.models.runs import Run
from moderation.models.samples import Label, Sample, SampleImport
from moderation.models.scenes import DEFAULT_SCENE, MAIL_SCENE, Scene
from moderation.models.webhooks import Attempt, Delivery, Webhook

__all__ = [
    "DEFAULT_SCENE",
    "MAIL_SCENE",
    "Action",
    "ApiKey",
    "Attempt",
    "Client",
    "Decision",
    "Delivery",
    "EntryHit",
    "HeldMail",
    "Label",
    "MailPolicy",
    "MailRecord",
    "MailSource",
    "Message",
    "Process",
    "QueueItem",
    "Reason",
    "RetentionMark",
    "Run",
    "Sample",
    "SampleImport",
    "Scene",
    "Scope",
    "SenderRule",
    "Spared",
    "Status",
    "Tally",
    "Webhook",
]
