"""The rows that every installation has."""

from lexicon.models import Category
from lexicon.models.entries import BUILT_IN_CATEGORIES
from menshen.support.preflight import is_migrated
from moderation.models import DEFAULT_SCENE, MAIL_SCENE, Scene
from moderation.services.roles import create_roles


def create_fixed_rows() -> None:
    if not is_migrated():
        return  # the tables may be missing, or lack columns that the models have
    Scene.objects.get_or_create(slug=DEFAULT_SCENE)
    Scene.objects.get_or_create(slug=MAIL_SCENE, defaults={"audit_percent": 0})  # mail that passes is private
    if not Category.objects.exists():
        Category.objects.bulk_create(Category(code=code) for code in BUILT_IN_CATEGORIES)
    create_roles()
