import os
import shutil
import subprocess
import sys
from unittest.mock import patch

import pytest
from django.conf import settings

from lexicon.engine import search
from moderation.services.warming import warm_up

SERVE = """
import sys, django
django.setup()
from lexicon.engine import Matcher, Term
from moderation.services.warming import build_apart
build_apart()
matcher = Matcher([Term("香烟")])
print(len(matcher.find("香yan")), len(matcher.explain("五香烟熏鸭")))
print(*{"pypinyin", "numba.np.linalg"} & set(sys.modules))
"""


@pytest.mark.only_on("sqlite")
def test_a_child_builds_what_is_missing_and_only_then(db, tmp_path):
    warm_up()
    (tmp_path / "cache").mkdir()
    for name in ("forms.npz", "language.npz"):
        shutil.copy(settings.HOME / "cache" / name, tmp_path / "cache")
    env = os.environ | {"MENSHEN_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "menshen.settings"}

    first, second = (
        subprocess.run([sys.executable, "-c", SERVE], env=env, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stdout.split() == second.stdout.split() == ["1", "1"]  # with no builder or compiler imported
    assert (first.stderr.count("Building lookup tables"), second.stderr) == (1, "")


def test_it_uses_the_kernel_that_only_a_near_hit_needs(db):
    with patch.object(search, "described", wraps=search.described) as kernel:
        warm_up()
    assert kernel.called
