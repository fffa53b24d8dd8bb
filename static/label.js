// The labelling page. The next comments are already here, so a key shows one at once and saves behind it.
import "./keys.js";
import { Outbox } from "./outbox.js";

const BATCH = 100;
const $ = (id) => document.getElementById(id);
const choices = [...document.querySelectorAll(".choice")];
const { api, member } = $("bench").dataset;

let queue = [];
let shown = null;
let today = 0;
let limit = Infinity;
let resting = false;
let trouble = false;
const history = [];

const outbox = new Outbox(api, member, {
  answered(answer) {
    ({ today, limit } = answer);
    const unsent = new Set(outbox.entries.map((entry) => entry.body.item));
    const offered = new Map(answer.items.map((item) => [item.id, item]));
    // What is already lined up keeps its place, and one being revised is not the server's to offer.
    const kept = queue.filter((item) => item.chosen || offered.has(item.id));
    const fresh = answer.items.filter((item) => !unsent.has(item.id) && !kept.some(({ id }) => id === item.id));
    queue = [...kept, ...fresh];
    if (trouble) complain("");
    trouble = false;
    if (answer.standing === "extra")
      complain("Others had finished that comment while you were away. Your vote is kept, but is not counted.");
    render();
  },
  refused: complain,
  stalled(signedOut) {
    trouble = true;
    complain(
      signedOut ? "You are signed out. Your votes are kept on this device." : "No connection. Your votes are kept on this device, and will be sent.",
      signedOut,
    );
    render();
  },
});

function complain(text, offerSignIn = false) {
  $("problem").hidden = !text;
  $("problem").firstElementChild.textContent = text;
  $("problem").lastElementChild.hidden = !offerSignIn;
}

function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function entry({ text, language, speaker, nearby }, kind) {
  const row = element("div", `entry ${kind}${nearby ? " nearby" : ""}`);
  if (speaker && !nearby) row.append(element("span", "speaker", speaker));
  const code = language.split("-")[0];
  row.append(Object.assign(element("p", "text", text), { dir: "auto", lang: code.length <= 3 && code !== "all" ? code : "" }));
  return row;
}

function show(item) {
  $("title").textContent = item.title;
  for (const side of ["before", "after"])
    $(side).replaceChildren(...item.context.filter((each) => each.side === side).map((each) => entry(each, "around")));
  $("comment").replaceChildren(entry(item, "focus"));
  $("comment").scrollIntoView({ block: $("comment").offsetHeight > $("reading").offsetHeight ? "start" : "center" });
}

function render() {
  const item = resting ? null : (queue[0] ?? null);
  const unsaved = outbox.entries.length;
  const pause = resting ? "batch" : item || unsaved || trouble ? "" : today >= limit ? "limit" : "finished";
  for (const panel of document.querySelectorAll("[data-pause]")) panel.hidden = panel.dataset.pause !== pause;
  $("thread").hidden = !item;
  if (item !== shown) {
    shown = item;
    if (item) show(item);
    for (const button of choices) {
      button.disabled = !item;
      button.classList.toggle("earlier", Boolean(item?.chosen?.includes(button.dataset.label)));
    }
    press([]);
  }
  $("skip").disabled = !item;
  $("undo").disabled = !history.length;
  $("today").textContent = today;
  $("saving").textContent = unsaved ? (trouble ? `${unsaved} not saved yet` : "Saving…") : "All saved";
}

function press(buttons) {
  for (const button of choices) if (button.dataset.combines) button.ariaPressed = buttons.includes(button);
  $("confirm").hidden = !buttons.length;
}

function pressed() {
  return choices.filter((button) => button.ariaPressed === "true");
}

function finish(labels) {
  if (!shown) return;
  const item = queue.shift();
  if (!trouble) complain("");
  const counted = today + outbox.entries.filter(({ route }) => route === "votes/").length + 1;
  resting = labels.length > 0 && !item.chosen && counted % BATCH === 0 && counted < limit;
  history.push({ ...item, chosen: labels.length ? labels : (item.chosen ?? []) });
  history.splice(0, history.length - 20);
  if (labels.length) outbox.add("votes/", { item: item.id, labels });
  else outbox.add("skips/", { item: item.id });
  render();
}

for (const button of choices)
  button.addEventListener("click", () => {
    const { label, combines } = button.dataset;
    if (!combines) return finish([label]);
    const others = pressed().filter((each) => each !== button && each.dataset.combines === combines);
    press(button.ariaPressed === "true" ? others : [...others, button]);
  });
$("confirm").addEventListener("click", () => finish(pressed().map((button) => button.dataset.label)));
$("skip").addEventListener("click", () => finish([]));
$("undo").addEventListener("click", () => {
  queue.unshift(history.pop());
  resting = false;
  render();
});
$("resume").addEventListener("click", () => {
  resting = false;
  render();
});
$("define").addEventListener("click", () => $("definitions").showModal());

outbox.flush();
