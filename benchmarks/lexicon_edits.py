"""How long an edit takes to be live in a running web process, by the size of the lexicon.

python -m benchmarks.lexicon_edits
"""

import random
import tempfile
import time
from pathlib import Path

import httpx
import jieba

from benchmarks.installation import MANAGE, Installation, free_port

NEW_WORDS = ("星钻彩", "紫晶盘口", "翠羽返水")


def main() -> None:
    with jieba.get_dict_file() as dictionary:
        words = [word for line in dictionary if 2 <= len(word := line.decode().split()[0]) <= 6]
    for size in (1000, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as home:
            site, path = Installation(Path(home)), Path(home, "words.txt")
            path.write_text("\n".join(random.Random(0).sample(words, size)), encoding="utf-8")
            print(f"{size:,} entries: import {site.run('import_lexicon', path)}; {time_edits(site)}")


def time_edits(site: Installation) -> str:
    key, port = site.run("create_api_key", "editor", "--scope=lexicon").output.strip(), free_port()
    api = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=300
    )
    waits, slowest = [], 0.0
    with site.running(*MANAGE, "web", f"--port={port}", port=port) as web:
        api.get("/decisions").raise_for_status()
        for word in NEW_WORDS:
            started, hits = time.perf_counter(), []
            api.post("/entries", json={"word": word}).raise_for_status()
            while word not in hits:
                time.sleep(0.05)
                response = api.post("/moderate", json={"text": word, "store": False}).raise_for_status()
                slowest = max(slowest, response.elapsed.total_seconds())
                hits = [hit["word"] for hit in response.json()["hits"]]
            waits.append(time.perf_counter() - started)
        memory = max(child.memory_info().rss for child in web.children()) / 2**20
    return f"edit to first hit {max(waits):.1f} s; slowest request {slowest:.2f} s; {memory:.0f} MB"


if __name__ == "__main__":
    main()
