"""The three roles. Each is a group, whose permissions every migration sets afresh."""

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission, User
from django.db import models, transaction
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    REVIEWER = "reviewer", _("Reviewer")
    EDITOR = "lexicon editor", _("Lexicon editor")
    ADMIN = "admin", _("Admin")


REVIEWING = {"moderation.add_decision", "moderation.view_message", "moderation.view_heldmail"}
EDITING = {
    *(
        f"lexicon.{verb}_{model}"
        for verb in ("view", "add", "change", "delete")
        for model in ("entry", "allowedphrase", "category")
    ),
    "lexicon.view_lexiconversion",
    "lexicon.view_candidate",
    "lexicon.change_candidate",
    "moderation.view_run",
    "moderation.view_sample",
}


@transaction.atomic
def create_roles() -> None:
    for app in apps.get_app_configs():  # Django would make the later apps' permissions only after this
        create_permissions(app, verbosity=0)
    rows = Permission.objects.values_list("content_type__app_label", "codename", "pk")
    known = {f"{app}.{codename}": pk for app, codename, pk in rows}
    for role, names in {Role.REVIEWER: REVIEWING, Role.EDITOR: REVIEWING | EDITING, Role.ADMIN: set(known)}.items():
        Group.objects.get_or_create(name=role)[0].permissions.set([known[name] for name in names])


def role_of(user: User) -> Role | None:
    held = {group.name for group in user.groups.all()} | ({Role.ADMIN} if user.is_superuser else set())
    return next((role for role in reversed(Role) if role in held), None)


@transaction.atomic
def give_role(user: User, role: Role) -> None:
    """Let `user` sign in with this role and no other."""
    user.is_staff = True
    user.is_superuser &= role == Role.ADMIN
    user.save()
    user.groups.set([Group.objects.get(name=role)])
    user.user_permissions.clear()
