// A key presses the control that names it in data-key. Keys are physical, so any keyboard layout works.
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select";
const QUIET = 700;
let quietUntil = 0;
let waiting = false;

// Keys do nothing from `hold(true)` until `hold(false)`: the screen that they were meant for is on its way out.
export function hold(on) {
  waiting = on;
}

// The field that someone was typing in has gone. Until they pause, their letters are not commands.
export function hush() {
  quietUntil = performance.now() + 2 * QUIET;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key !== "Tab" && (waiting || performance.now() < quietUntil)) {
    // Arrows and Enter are not the start of a sentence.
    if (event.key.length === 1) quietUntil = performance.now() + QUIET;
    return event.preventDefault();
  }
  // Until a reason has been begun, another label's digit corrects the label.
  const correcting = event.target.matches("[data-follows-key]") && !event.target.value && /^\d$/.test(event.key);
  if (event.target.closest(TYPING) && !correcting) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.code.replace(/^(Key|Digit|Numpad)/, "");
  // Enter and Space belong to whatever the Tab key has reached.
  if (!key || (["Enter", "Space"].includes(key) && event.target.matches("a, button, summary"))) return;
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  const usable = (each) =>
    each.dataset.anywhere === "always" ||
    (dialog ? dialog.contains(each) : each.getClientRects().length || "anywhere" in each.dataset);
  const control = [...document.querySelectorAll(`[data-key="${key}"]`)].find(usable);
  if (control) {
    event.preventDefault();
    control.click();
    // What is typed after a label is its reason, and must not be taken for more keys.
    if (control.checked && !control.dataset.exclusive) control.form.querySelector("[data-follows-key]")?.focus();
  }
});

// A click leaves the focus on its button, where the next Enter would press it again.
addEventListener("click", ({ detail, target }) => {
  // Only afterwards, since htmx forgets which button sent a form once it loses the focus.
  if (detail) setTimeout(() => target.closest("button")?.blur());
});
