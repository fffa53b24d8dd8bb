// Small behaviours for every page but the labelling one, each asked for by a data- attribute.
import "./keys.js";

const problem = document.getElementById("problem");
let clearsItself = false;

function complain(text, temporary) {
  problem.textContent = text;
  problem.hidden = !text;
  clearsItself = temporary;
}

addEventListener("htmx:sendError", ({ detail }) => {
  const polling = detail.requestConfig.verb === "get";
  if (!polling || problem.hidden) complain(polling ? problem.dataset.retrying : problem.dataset.unsent, polling);
});
addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  complain(plain ? xhr.responseText : "The server could not do that. Reload the page and try again.", false);
  problem.scrollIntoView({ block: "nearest" });
});
addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === "/login/") {
    detail.shouldSwap = false;
    location.reload();
  } else if (!detail.isError && (clearsItself || detail.requestConfig.verb === "post")) complain("", false);
});

addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) event.preventDefault();
  if (button?.dataset.copy) {
    const field = document.getElementById(button.dataset.copy);
    if (field.value.startsWith("/")) field.value = new URL(field.value, location);
    // The clipboard is closed to pages on plain HTTP; there the link is shown selected.
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(field.value);
      button.textContent = `✓ ${button.textContent.replace("✓ ", "")}`;
    } else field.hidden = false;
    field.select();
  }
});

// Capturing, so that the other boxes are clear before htmx reads the form.
addEventListener("change", ({ target }) => {
  if (target.checked && "exclusive" in target.dataset) {
    const family = target.dataset.exclusive;
    for (const box of target.form.querySelectorAll("[data-exclusive]"))
      if (box !== target && (!family || box.dataset.exclusive !== family)) box.checked = false;
  }
  if (target.closest("[data-submit-on-change]") && target.matches("select, [type=file], [type=checkbox]")) {
    const { form } = target;
    if (form.dataset.busy) form.querySelector("[data-busy-text]").textContent = form.dataset.busy;
    form.submit();
  }
}, true);

document.addEventListener("selectionchange", () => {
  const field = document.querySelector("[data-selection-of]");
  const selection = getSelection();
  const source = field && document.getElementById(field.dataset.selectionOf);
  if (source?.contains(selection.anchorNode) && source.contains(selection.focusNode) && !selection.isCollapsed)
    field.value = selection.getRangeAt(0).toString();
});

document.querySelector("li.chosen")?.scrollIntoView({ block: "nearest" });
