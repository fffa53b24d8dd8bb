// The labelling page. The next comments are already here, so a key shows one at once and saves behind it.
import "./keys.js";
import { Outbox } from "./outbox.js";
import { drawThread } from "./thread.js";

const BATCH = 100;
const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const page = $("bench").dataset;
const choices = all(".choice");
const history = [];
// An answer that was already on its way may still have these as context.
const reported = new Set();

let queue = [];
let shown;
let shownAt = 0;
let standing = { today: 0, limit: Infinity, paused: false, guideline: +page.guideline };
let resting = "";
let restedAt = Date.now();
let trouble = false;
let fetching = false;

const outbox = new Outbox(page.api, page.member, {
  answered(answer) {
    standing = answer;
    const unsent = new Set(outbox.entries.map((entry) => entry.body.item));
    const offered = new Map(answer.items.map((item) => [item.id, item]));
    // What is already lined up keeps its place, and one being revised is not the server's to offer.
    const kept = queue.filter((item) => item.chosen || offered.has(item.id));
    // Its text or its context may have been masked or withdrawn since it was fetched.
    for (const item of kept) if (offered.has(item.id) && !item.span) refresh(item, offered.get(item.id));
    const fresh = answer.items.filter((item) => !unsent.has(item.id) && !kept.some(({ id }) => id === item.id));
    queue = [...kept, ...fresh];
    complain("");
    trouble = false;
    if (answer.standing === "extra") notify(page.extra);
    render();
  },
  refused: (reason) => notify(`${page.refused} ${reason}`),
  stalled(status) {
    trouble = true;
    const signedOut = status === 401 || status === 403;
    complain(signedOut ? page.signedOut : status === 404 ? page.removed : page.offline, signedOut);
    render();
  },
});

function complain(text, offerSignIn = false) {
  $("problem").hidden = !text;
  $("problem").firstElementChild.textContent = text;
  $("problem").lastElementChild.hidden = !offerSignIn;
}

// Unlike trouble with the connection, which passes, these stay until they are dismissed.
function notify(text) {
  $("notices").hidden = false;
  $("notices").firstElementChild.append(Object.assign(document.createElement("p"), { textContent: text }));
}

function draw(item) {
  drawThread({ ...item, context: item.context.filter(({ text }) => !reported.has(text)) });
}

function refresh(item, { text, context, more }) {
  if (JSON.stringify([item.text, item.context]) === JSON.stringify([text, context])) return;
  Object.assign(item, { text, context, more });
  if (item === shown) draw(item);
}

function pause() {
  if (fetching) return "fetching";
  if (standing.guideline > page.guideline) return "changed";
  if (queue.length) return resting;
  if (outbox.entries.length || trouble) return "";
  return standing.paused ? "paused" : standing.today >= standing.limit ? "limit" : "finished";
}

function render() {
  const reason = pause();
  const item = reason ? null : (queue[0] ?? null);
  const unsaved = outbox.entries.length;
  for (const panel of all("[data-pause]")) panel.hidden = panel.dataset.pause !== reason;
  $("thread").hidden = !item;
  if (item !== shown) {
    shown = item;
    if (item) draw(item);
    for (const button of choices) button.classList.toggle("earlier", Boolean(item?.chosen?.includes(button.dataset.label)));
    for (const button of all(".acts")) button.disabled = !item;
    for (const dialog of all("#languages, #personal")) dialog.close();
    press([]);
    doubt(Boolean(item?.unsure), item?.note);
    $("more").ariaExpanded = false;
    veil(Boolean(item && page.blur));
  }
  $("undo").disabled = fetching || !history.length;
  $("today").textContent = standing.today;
  $("saving").textContent = unsaved ? (trouble ? `${unsaved} ${page.unsaved}` : page.saving) : page.saved;
}

function veil(on) {
  $("reveal").hidden = !on;
  $("thread").inert = on;
  for (const button of choices) button.disabled = on || !shown;
  shownAt = performance.now();
}

function doubt(on, note = "") {
  $("unsure").ariaPressed = on;
  $("doubt").hidden = !on;
  $("note").value = note;
}

function press(buttons) {
  for (const button of choices) if (button.dataset.combines) button.ariaPressed = buttons.includes(button);
  $("confirm").hidden = !buttons.length;
}

const pressed = () => choices.filter((button) => button.ariaPressed === "true");

function finish(route, body) {
  if (!shown) return;
  const item = queue.shift();
  history.push({ ...item, ...body, chosen: body.labels ?? item.chosen ?? [] });
  // A report cannot be undone, and going back past it would change some other vote by surprise.
  history.splice(0, history.length - (route === "flags/" ? 0 : 20));
  if (body.personal_data) reported.add(item.text);
  outbox.add(route, { item: item.id, ...body });
  render();
}

function vote(labels) {
  const count = standing.today + outbox.entries.filter(({ route }) => route === "votes/").length + 1;
  const seconds = (performance.now() - shownAt) / 1000;
  const minutes = +page.breakMinutes;
  // Some minutes away from the page were a break already.
  if (seconds > 300) restedAt = Date.now();
  if (!shown.chosen && count % BATCH === 0) resting = "batch";
  else if (minutes && Date.now() - restedAt > minutes * 60000) resting = "break";
  const unsure = { unsure: !$("doubt").hidden, note: $("note").value };
  finish("votes/", { labels, seconds, guideline: page.guideline, ...unsure });
}

// Resolves to `offline` if the server cannot be asked, and to nothing if the comment has been withdrawn.
async function withContext(id, span, offline) {
  try {
    return await outbox.ask("context/", { item: id, span });
  } catch (error) {
    if (!error.detail) return offline;
    notify(error.detail);
  }
}

function on(selector, action) {
  for (const button of all(selector)) button.addEventListener("click", () => action(button));
}

on(".choice", (button) => {
  const { label, combines } = button.dataset;
  if (!combines) return vote([label]);
  const others = pressed().filter((each) => each !== button && each.dataset.combines === combines);
  press(button.ariaPressed === "true" ? others : [...others, button]);
});
on("#confirm", () => vote(pressed().map((button) => button.dataset.label)));
on("#skip", () => finish("skips/", {}));
on("[data-language]", (button) => finish("flags/", { language: button.dataset.language }));
on("#withdraw", () => finish("flags/", { personal_data: true }));
on("#undo", async () => {
  const item = history.pop();
  fetching = true;
  render();
  const now = trouble ? item : await withContext(item.id, page.span, item);
  if (now) queue.unshift({ ...item, text: now.text, context: now.context });
  fetching = false;
  resting = "";
  render();
});
on("#dismiss", () => {
  $("notices").hidden = true;
  $("notices").firstElementChild.replaceChildren();
});
// Another tab may have labelled what this one is showing.
addEventListener("focus", () => outbox.flush());
on(".resume", () => {
  resting = "";
  restedAt = Date.now();
  render();
});
on("#unsure", () => {
  doubt($("doubt").hidden);
  $("more").ariaExpanded = false;
  $("note").focus();
});
$("note").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && $("note").blur());
on("#widen", async () => {
  const item = shown;
  item.span = (item.span ?? +page.span) + 5;
  const wider = await withContext(item.id, item.span);
  if (wider) refresh(item, wider);
});
on("#reveal", () => veil(false));
on("[data-opens]", (button) => $(button.dataset.opens).showModal());
on("#more", (button) => (button.ariaExpanded = button.ariaExpanded !== "true"));

const title = document.title;
on("#hide", () => {
  if ($("curtain").open) return $("curtain").close();
  document.title = "…";
  $("curtain").showModal();
});
$("curtain").addEventListener("close", () => (document.title = title));

const revising = new URLSearchParams(location.search).get("revise");
const revised = revising && (await withContext(revising, page.span));
if (revised) queue.push(revised);
window.history.replaceState(null, "", location.pathname);
outbox.flush();
