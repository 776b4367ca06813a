"""Fills the empty data folder that the environment names. `folder.enter_demo` runs this."""

import django

django.setup()

from moderation.demo.site import fill_demo  # noqa: E402  (models need the set-up above)

fill_demo()
