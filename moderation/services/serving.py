from lexicon.services.versions import live_lexicon
from moderation.services.keys import live_grants
from moderation.services.scenes import live_scenes


def start() -> None:
    """Load all that a long-lived process needs to judge messages, and keep it fresh in the background."""
    live_lexicon.follow()
    live_scenes.follow()
    live_grants.follow()
    live_lexicon.get().matcher.find("门神")  # loads the compiled code now, and not during a request
