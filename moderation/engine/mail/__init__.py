"""Raw mail, reduced to what its reader sees."""

from moderation.engine.mail.contents import Attachment
from moderation.engine.mail.mime import MailTooComplex
from moderation.engine.mail.reader import Mail, read_headers, read_mail

__all__ = ["Attachment", "Mail", "MailTooComplex", "read_headers", "read_mail"]
