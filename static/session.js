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

addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  const { elt, verb } = detail.requestConfig;
  if (elt.matches("[data-clears]")) elt.reset();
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
