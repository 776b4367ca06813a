from moderation.admin import entries, keys, mail, messages, model_versions, runs, samples, scenes, users, webhooks

__all__ = ["entries", "keys", "mail", "messages", "model_versions", "runs", "samples", "scenes", "users", "webhooks"]
