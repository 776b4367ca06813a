from typing import Any

from django.db import models


class BlobField(models.BinaryField):
    """Always reads as bytes. In SQLite a damaged value can have any type, and must still reach its checksum."""

    def select_format(self, compiler: Any, sql: str, params: Any) -> tuple[str, Any]:
        return f"CAST({sql} AS {self.db_type(compiler.connection)})", params

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.BinaryField", arguments, options  # its column is the same
