// The review queue. The page has two seats: one holds the item on the screen, and the spare one the next.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const desk = $("#queue");
const stage = $("#stage");
const filters = $("#filters");
const help = $("#help");
const buttonFor = (name) => $(`[data-do=${name}]`);

const READING_MS = 350; // a press this soon after an item appears was meant for the one before
const PATIENCE_MS = 20_000;
const POLL_MS = 3000;
const RENEW_MS = 20_000;
const ABANDONED_MS = 180_000;
const AHEAD_MS = 90_000; // within the lease, which is not renewed for the spare seat
const MAX_SKIPPED = 1000;

let { seat, spareSeat } = desk.dataset;
let ahead = null;
let waiting = 0;
let skipped = [];
let lastStep = null;
let busy = false;
let unread = false;
let readingTimer;
let lastInput = Date.now();
let turns = Promise.resolve();

const isLong = () => waiting >= Number(desk.dataset.longQueue);
const card = () => stage.querySelector(".q-card")?.dataset;
const ticked = (selector = "") => $$(`.q-wave :checked${selector}`).flatMap((box) => box.value.split(" "));

function say(text, { warning = false, signIn = false } = {}) {
  $("#notice").textContent = text;
  $("#notice").classList.toggle("q-warning", warning);
  $("#sign-in").hidden = !signIn;
}

function post(path, body) {
  // The cookie, not the page's copy: signing in again changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  return fetch(desk.dataset.url + path, {
    method: "POST",
    headers: { "X-CSRFToken": token ?? $("[name=csrfmiddlewaretoken]").value },
    body: JSON.stringify({ seat, ...body }),
    redirect: "manual",
    keepalive: true, // a decision arrives even if the page is closed right after it
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
}

// The server's answer, or null once the reviewer has been told why there is none.
async function ask(path, body) {
  let problem;
  try {
    const response = await post(path, body);
    if (response.ok || response.status === 400) {
      const answer = await response.json();
      if (answer.warning || answer.notice) say(answer.warning ?? answer.notice, { warning: !!answer.warning });
      else if (desk.dataset.problem) say("");
      delete desk.dataset.problem;
      return response.ok ? answer : null;
    }
    problem = response.type === "opaqueredirect" ? "signedOut" : response.status === 403 ? "forbidden" : "broken";
  } catch {
    problem = "offline";
  }
  desk.dataset.problem = problem;
  say(desk.dataset[problem], { warning: true, signIn: problem === "signedOut" || problem === "forbidden" });
  return null;
}

// Moves run one after another, so at most one decision is ever unconfirmed.
function move(path, body = {}, { advances = false } = {}) {
  turns = turns.then(async () => {
    busy = true;
    refreshControls();
    const isAheadReady = ahead && isLong() && Date.now() - ahead.at < AHEAD_MS;
    await (advances && isAheadReady ? moveAhead(path, body) : moveAndWait(path, body));
    busy = false;
    refreshControls();
  });
}

// Show the item that the spare seat holds at once, and go back if the move is not confirmed.
async function moveAhead(path, body) {
  const before = [...stage.children];
  const answering = take(seat, path, body);
  show(ahead.nodes);
  const answer = await answering;
  if (!answer) return show(before);
  [seat, spareSeat] = [spareSeat, seat];
  keepAhead(answer);
}

async function moveAndWait(path, body) {
  if (ahead) await ask("leave", { seat: spareSeat });
  ahead = null;
  const answer = await take(seat, path, body);
  if (!answer) return;
  if (answer.card || card()) show(nodesOf(answer));
  $("#empty").hidden = !!answer.card;
  if (answer.card && isLong()) keepAhead(await take(spareSeat, "next"));
}

// Make a move from a seat, which is given its next item.
async function take(from, path, body = {}) {
  const { scene, category } = filters.elements;
  const answer = await ask(path, { seat: from, scene: scene.value, only_category: category.value, skipped, ...body });
  if (!answer) return null;
  skipped = body.skipped ?? skipped;
  ({ step: lastStep, waiting } = answer);
  $("#waiting").textContent = waiting.toLocaleString(document.documentElement.lang);
  $("#all-done").hidden = !!waiting;
  $("#none-free").hidden = !waiting;
  buttonFor("unskip").hidden = !skipped.length;
  return answer;
}

function keepAhead(answer) {
  ahead = answer?.card ? { nodes: nodesOf(answer), at: Date.now() } : null;
}

function nodesOf(answer) {
  const template = document.createElement("template");
  template.innerHTML = answer.card; // rendered and escaped by the server
  return [...template.content.children];
}

function show(nodes) {
  for (let box = stage; box; box = box.parentElement) box.scrollTop = 0;
  stage.focus({ preventScroll: true });
  stage.replaceChildren(...nodes);
  $("#proposal").hidden = true;
  waitForReading();
  refreshControls();
}

function waitForReading() {
  unread = true;
  clearTimeout(readingTimer);
  readingTimer = setTimeout(() => {
    unread = false;
    refreshControls();
  }, READING_MS);
}

const mayDecide = () => card() && !busy && !unread;

function refreshControls() {
  desk.classList.toggle("q-idle", !card());
  desk.classList.toggle("q-busy", busy && !!card());
  for (const button of $$("[data-decides]")) {
    button.ariaDisabled = String(!mayDecide());
    button.classList.toggle("q-suggested", button.dataset.category === (card()?.category || null));
  }
  buttonFor("undo").disabled = lastStep === null;
  const reach = (members) => ($(".q-wave") ? `× ${members.length + 1}` : "");
  $("[data-do=pass] .q-reach").textContent = reach(ticked("[data-follows-pass]"));
  $("[data-do=block] .q-reach").textContent = reach(ticked());
}

function selectedText() {
  const selection = getSelection();
  const inText = selection.rangeCount && $("#text")?.contains(selection.getRangeAt(0).commonAncestorContainer);
  return inText ? selection.toString().trim() : "";
}

function decide(action, category) {
  if (mayDecide()) move("decide", { item: card().item, members: ticked(), action, category }, { advances: true });
}

async function propose(kind) {
  const word = selectedText();
  if (!word) return say(desk.dataset.selectFirst);
  if (await ask("propose", { item: card().item, category: card().category, kind, word })) getSelection().empty();
}

async function renew() {
  const item = card()?.item;
  if (!item || busy || Date.now() - lastInput > ABANDONED_MS) return;
  const answer = await ask("renew", { item });
  if (answer && !answer.held && !busy && item === card()?.item) say(desk.dataset.taken, { warning: true });
}

const ACTIONS = {
  pass: () => decide("pass"),
  block: (category) => decide("block", category ?? card()?.category),
  skip() {
    if (!mayDecide()) return;
    say("");
    move("next", { skipped: [...skipped, card().item].slice(-MAX_SKIPPED) }, { advances: true });
  },
  unskip: () => skipped.length && move("next", { skipped: [] }),
  async undo() {
    const [wasBusy, stepBefore] = [busy, lastStep];
    await turns;
    // Pressed during a move, it can only mean the step that this move made.
    if (!busy && (wasBusy ? lastStep > stepBefore : lastStep !== null)) move("undo", { step: lastStep });
  },
  alone() {
    const checked = !ticked().length;
    for (const box of $$(".q-wave input")) box.checked = checked;
    refreshControls();
  },
  word: () => propose("word"),
  allow: () => propose("allow"),
  help: () => (help.open ? help.close() : help.showModal()),
};
// By physical key, so that they work while a Chinese input method is on.
const KEYS = {
  KeyP: "pass",
  KeyB: "block",
  KeyS: "skip",
  KeyR: "unskip",
  KeyU: "undo",
  KeyX: "alone",
  KeyW: "word",
  KeyA: "allow",
  Slash: "help",
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  if (event.repeat && event.target.matches("button")) event.preventDefault(); // Enter held down clicks again and again
  const name = event.key === "?" ? "help" : KEYS[event.code];
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  // Without Num Lock, the keypad scrolls.
  const scrolls = /^(Arrow|Page|Home|End|Insert|Clear)/.test(event.key);
  const category = digit && !scrolls ? $(`[data-digit="${digit}"]`)?.dataset.category : undefined;
  if ((!name && !category) || (help.open && name !== "help")) return;
  event.preventDefault();
  event.stopPropagation(); // the admin theme has keys of its own
  if (!event.repeat) ACTIONS[name ?? "block"](category);
}, { capture: true });

desk.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (button) ACTIONS[button.dataset.do](button.dataset.category);
});
stage.addEventListener("change", refreshControls);
$("#proposal").addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
document.addEventListener("selectionchange", () => {
  $("#selected").textContent = selectedText();
  $("#proposal").hidden = !$("#selected").textContent;
});
filters.addEventListener("change", () => {
  const chosen = [...new FormData(filters)].filter(([, value]) => value);
  history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(chosen)}`.replace(/\?$/, ""));
  stage.focus({ preventScroll: true });
  move("next");
});

for (const name of ["keydown", "pointermove", "pointerdown", "wheel"]) {
  addEventListener(name, () => (lastInput = Date.now()), { capture: true, passive: true });
}
setInterval(renew, RENEW_MS);
setInterval(() => !card() && !busy && !document.hidden && move("next"), POLL_MS);
addEventListener("pagehide", () => {
  for (const held of ahead ? [seat, spareSeat] : [seat]) post("leave", { seat: held }).catch(() => {});
});
addEventListener("pageshow", (event) => event.persisted && move("next"));
move("next");
