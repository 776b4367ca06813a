"""What the drill does to a running installation. Each fault ends with everything repaired."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from random import Random

import psutil
from django.db import connection
from django.utils import timezone

from benchmarks.drill.client import Api
from benchmarks.drill.cluster import Cluster
from benchmarks.drill.traffic import BANNED
from benchmarks.installation import MANAGE
from benchmarks.servers import wait_for
from classifier.models import Activation, ModelVersion
from classifier.services import activate_model, active_versions
from lexicon.models import LexiconVersion
from moderation.demo.texts import Writer
from moderation.models import DEFAULT_SCENE, Process

OUTAGE_SECONDS = 3
PATIENCE = 180


def write_samples(site: Cluster, seed: int, size: int) -> str:
    path = site.log.with_name(f"samples-{seed}.jsonl")
    records = Writer(seed).messages(size, spam_share=0.3)
    path.write_text("".join(json.dumps({"text": row.text, "label": row.label}) + "\n" for row in records))
    return str(path)


def active() -> tuple[int, int]:
    return LexiconVersion.objects.values_list("number", flat=True)[0], active_versions()[DEFAULT_SCENE][0]


def reported_versions(since: datetime, processes: int) -> set[tuple[int | None, int]]:
    """What the web processes and scoring workers serve, once they have all reported."""
    serving = Process.objects.filter(seen_at__gt=since).exclude(lexicon_version=None)
    wait_for(lambda: serving.count() >= processes, PATIENCE)
    return {(process.lexicon_version, process.model_versions.get(DEFAULT_SCENE)) for process in serving}


def _take_free_space(ballast: Path) -> None:
    """By halves: to ask for all that is free fails whole when another process writes meanwhile."""
    with ballast.open("ab", buffering=0) as file, suppress(OSError):
        while free := shutil.disk_usage(ballast).free:
            os.posix_fallocate(file.fileno(), file.seek(0, os.SEEK_END), max(free // 2, 4096))


class Faults:
    def __init__(self, site: Cluster, api: Api, *, fill_disk: bool, samples: int) -> None:
        self.done: Counter[str] = Counter()
        self.broken: list[str] = []  # promises
        self.excused = 0  # 503s while the database was down or its disk full
        self._site, self._api, self._samples = site, api, samples
        self._probe = Api(api.ports, api.headers["Authorization"].split()[1])
        self._chance, self._numbers = Random(0), count(2)
        self._models = list(ModelVersion.objects.values_list("pk", flat=True))
        self.round: list[Callable[[], None]] = [self.kill_workers, self.kill_web, self.change_versions]
        if site.redis:
            self.round += [self.restart_redis, self.flush_redis, self.restart_postgres]
        self.once = [self.import_train_and_mine, self.damage_versions, *([self.fill_disk] if fill_disk else [])]

    def inflict(self, fault: Callable[[], None]) -> None:
        fault()
        self.done[fault.__name__.replace("_", " ")] += 1
        wait_for(self._probe.is_ready, PATIENCE)

    def kill_workers(self) -> None:
        for kind in ("worker scoring", self._chance.choice(["worker delivery", "worker training", "beat"])):
            self._kill(kind)
        self._kill("worker delivery")

    def kill_web(self) -> None:
        self._kill("web --port")
        time.sleep(1)

    def change_versions(self) -> None:
        self._api.insist("entries", {"word": f"演习新词{next(self._numbers)}号"})
        self._models.reverse()
        activate_model(ModelVersion.objects.get(pk=self._models[0]), author=None)

    def restart_redis(self) -> None:
        assert self._site.redis
        self._site.redis.process.kill()
        self._expect(200, "With Redis down, synchronous moderation answers.")
        self._site.redis.stop()
        self._site.redis.start()

    def flush_redis(self) -> None:
        assert self._site.redis
        self._site.redis.flush()

    def restart_postgres(self) -> None:
        assert self._site.postgres
        connection.close()
        before = self._api.statuses[503]
        self._site.postgres.stop()
        self._expect(503, "With the database down, the answer is 503.")
        self._site.postgres.start()
        self._recover(before)

    def fill_disk(self) -> None:
        connection.close()
        before, ballast = self._api.statuses[503], self._site.folder / "ballast"

        def is_refusing() -> bool:
            _take_free_space(ballast)  # again and again, since the database frees a little now and then
            return self._api.statuses[503] > before + 20

        wait_for(is_refusing, PATIENCE)
        ballast.unlink()
        if self._site.postgres:  # it shuts down when it cannot write its log
            self._site.postgres.stop()
            self._site.postgres.start()
        self._recover(before)

    def import_train_and_mine(self) -> None:
        for command in (["import_samples", write_samples(self._site, 9, self._samples)], ["train"], ["mine"]):
            if subprocess.run([*MANAGE, *command], stdout=subprocess.DEVNULL).returncode:
                self.broken.append(f"`{command[0]}` works under load.")

    def damage_versions(self) -> None:
        """Publish a lexicon and a model that are cut short, and restart a web process so that it meets them cold."""
        good = active()
        lexicon, model = LexiconVersion.objects.get(pk=good[0]), ModelVersion.objects.get(pk=good[1])
        lexicon.pk, model.pk = lexicon.pk + 1, None
        for version in (lexicon, model):
            version.data = bytes(version.data)[:-9]
            version.save()
        Activation.objects.create(version=model)
        self.kill_web()
        wait_for(self._probe.is_ready, PATIENCE)
        if reported_versions(timezone.now(), 2 * len(self._api.ports)) != {good}:
            self.broken.append("A damaged version is refused, and the one before it serves.")
        self.change_versions()

    def _kill(self, kind: str) -> None:
        with suppress(psutil.NoSuchProcess):
            self._chance.choice(wait_for(lambda: self._site.processes(kind))).kill()

    def _expect(self, status: int, promise: str) -> None:
        end, seen = time.monotonic() + OUTAGE_SECONDS, set()
        while time.monotonic() < end:
            seen.add(self._probe.call("/api/v1/moderate", {"text": BANNED})[0])
            time.sleep(0.1)
        if seen != {status}:
            self.broken.append(f"{promise} It was {sorted(seen)}.")

    def _recover(self, refusals_before: int) -> None:
        wait_for(self._probe.is_ready, PATIENCE)
        time.sleep(OUTAGE_SECONDS)  # for the requests that were on their way
        self.excused += self._api.statuses[503] - refusals_before
