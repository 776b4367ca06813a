from moderation.admin import entries, keys, messages, model_versions, runs, samples, scenes, users, webhooks

__all__ = ["entries", "keys", "messages", "model_versions", "runs", "samples", "scenes", "users", "webhooks"]
