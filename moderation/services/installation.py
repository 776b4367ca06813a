"""The rows that every installation has."""

from django.db import connection

from lexicon.models import Category
from lexicon.models.entries import BUILT_IN_CATEGORIES
from moderation.models import DEFAULT_SCENE, MAIL_SCENE, Scene


def create_fixed_rows() -> None:
    if not {Scene._meta.db_table, Category._meta.db_table} <= set(connection.introspection.table_names()):
        return  # only another app was migrated
    for slug in (DEFAULT_SCENE, MAIL_SCENE):
        Scene.objects.get_or_create(slug=slug)
    if not Category.objects.exists():
        Category.objects.bulk_create(Category(code=code) for code in BUILT_IN_CATEGORIES)
