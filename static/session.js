// Keeps a session's screen from being acted on by keys and taps that were meant for the one before.
import { hold, hush } from "./keys.js";

const $ = (id) => document.getElementById(id);
let before = {};

// A deadline is shown in the reader's own time zone.
function localTimes() {
  const style = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  for (const time of document.querySelectorAll("time[datetime]"))
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}
localTimes();

addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (!detail.requestConfig.parameters.command) return;
  hold(true);
  detail.xhr.addEventListener("loadend", () => hold(false));
});

// A re-vote that was not stored must not look chosen.
for (const failure of ["htmx:sendError", "htmx:responseError"])
  addEventListener(failure, ({ detail }) => detail.elt.matches("[hx-trigger=change]") && detail.elt.reset());

// A control that is replaced between press and release gets no click. The limit is for a release that is never heard.
let pressedUntil = 0;
let behind = false;
addEventListener("pointerdown", () => (pressedUntil = performance.now() + 3000));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (pressedUntil = performance.now() + 400));
addEventListener("click", () => (pressedUntil = 0));
addEventListener("htmx:configRequest", ({ detail }) => {
  if (behind) detail.path = detail.path.replace(/\?seen=.*/, "?seen=");
});

addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  const { elt, verb, parameters } = detail.requestConfig;
  if (elt.matches("[data-clears]")) elt.reset();
  behind = performance.now() < pressedUntil && !parameters.command;
  if (behind) {
    detail.shouldSwap = false;
    return;
  }
  const fields = [...$("stage").querySelectorAll("[name=remark], [name=reason]")];
  before = {
    item: $("stage").dataset.item,
    byAnother: verb === "get",
    typing: fields.includes(document.activeElement),
    draft: fields.map((field) => field.value).join(" ").trim(),
  };
});

addEventListener("htmx:afterSwap", () => {
  localTimes();
  if (before.item === $("stage").dataset.item) return;
  $("unsent").hidden = !(before.byAnother && before.draft);
  $("unsent").lastElementChild.textContent = before.draft;
  if (before.byAnother && before.typing) hush();
  // After the browser's own attempt to keep the old place in view.
  requestAnimationFrame(() => $("stage").getBoundingClientRect().top < 0 && $("unsent").parentNode.scrollIntoView());
});
