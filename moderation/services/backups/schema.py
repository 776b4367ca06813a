"""The tables that a set of migrations makes. Found from the migrations, so no new model is ever left out."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, Model

from menshen.support.errors import Refusal

Migrations = Collection[tuple[str, str]]
Table = type[Model]


def applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def tables_after(migrations: Migrations, whose: str) -> dict[str, Table]:
    """The models as these migrations leave them, by the names of their tables."""
    loader = MigrationLoader(None)
    if unknown := set(migrations) - set(loader.graph.nodes):
        name = ".".join(min(unknown))
        raise Refusal(f"{whose} is from a newer release: it has the migration {name}. Upgrade Menshen first.")
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.can_migrate(connection)}


def is_transient(table: Table) -> bool:
    """Sign-ins, lockouts and heartbeats mean nothing to another installation, or at a later time."""
    return table._meta.app_label in ("sessions", "axes") or table._meta.label == "moderation.Process"


def fields_of(table: Table) -> dict[str, Field]:
    return {str(field.column): field for field in table._meta.local_concrete_fields}


def stored_as(field: Any) -> Field:
    """The field that gives a column its type: for a foreign key, the one that it points to."""
    return stored_as(field.target_field) if field.is_relation else field
