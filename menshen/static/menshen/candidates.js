// The candidates page: keyboard, bulk choices, and deciding without a page load.
const list = document.querySelector("#candidates");
const outcome = document.querySelector("#outcome");
const selectAll = document.querySelector("#select-all");
const cards = () => [...list.querySelectorAll(".ms-candidate")];
const boxOf = (card) => card.querySelector("[type=checkbox]");
const selected = () => cards().filter((card) => boxOf(card)?.checked);
let current = null;
let busy = false;

function markCurrent(card) {
  current?.classList.remove("ms-current");
  current = card ?? null;
  current?.classList.add("ms-current");
}

function moveTo(card) {
  markCurrent(card);
  current?.focus({ preventScroll: true });
}

function step(by) {
  const all = cards();
  moveTo(all[all.indexOf(current) + by] ?? current);
  current?.scrollIntoView({ block: "center" });
}

async function decide(decision, chosen) {
  if (busy || !chosen.length) return;
  busy = true;
  const candidates = Object.fromEntries(chosen.map((card) => [card.dataset.id, Object.fromEntries(new FormData(card))]));
  try {
    const response = await fetch(list.dataset.decide, {
      method: "POST",
      headers: { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value },
      body: JSON.stringify({ decision, candidates }),
    });
    outcome.textContent = (await response.json()).message;
    outcome.className = response.ok ? "" : "ms-block";
    if (!response.ok) return;
    const all = cards();
    const next = all.slice(all.indexOf(current)).find((card) => !chosen.includes(card));
    chosen.forEach((card) => card.remove());
    if (selectAll) selectAll.checked = false;
    moveTo(next ?? cards().at(-1));
    current?.scrollIntoView({ block: "center" });
    if (!current) location.reload();
  } catch {
    outcome.textContent = list.dataset.failed;
    outcome.className = "ms-block";
  } finally {
    busy = false;
  }
}

const decideByKey = (decision) => boxOf(current) && decide(decision, selected().length ? selected() : [current]);
// By physical key, so that they work while a Chinese input method is on.
const KEYS = {
  KeyJ: () => step(1),
  KeyK: () => step(-1),
  KeyX: () => boxOf(current)?.click(),
  KeyA: () => decideByKey("approve"),
  KeyR: () => decideByKey("reject"),
  KeyE: () => {
    current.elements.word?.focus();
    current.elements.word?.select();
  },
};

document.addEventListener("keydown", (event) => {
  if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (event.code === "Escape" && !event.isComposing) current.focus();
  } else if (event.key === "Enter" && event.target.type === "checkbox") {
    event.preventDefault(); // it would submit the card, and so approve it
  } else if (KEYS[event.code]) {
    event.preventDefault();
    // A key held down may move, but must not decide a whole page.
    if (!event.repeat || event.code === "KeyJ" || event.code === "KeyK") KEYS[event.code]();
  }
});
list.addEventListener("focusin", (event) => {
  const card = event.target.closest(".ms-candidate");
  if (card) markCurrent(card);
});
list.addEventListener("submit", (event) => {
  event.preventDefault();
  decide(event.submitter.value, [event.target]);
});
list.addEventListener("click", ({ target }) => {
  if (target.dataset.bulk) decide(target.dataset.bulk, selected());
  if (target === selectAll) cards().forEach((card) => (boxOf(card).checked = target.checked));
});
moveTo(cards()[0]);
