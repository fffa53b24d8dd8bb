// Draws a comment in its thread. Text only ever goes in through textContent.
const $ = (id) => document.getElementById(id);
const glossary = JSON.parse($("glossary").textContent);

function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent, dir: "auto" });
}

function entry({ text, language, speaker, nearby }, kind) {
  const row = Object.assign(document.createElement("div"), { className: `entry ${kind}` });
  if (nearby) row.dataset.nearby = $("bench").dataset.nearby;
  else if (speaker) row.append(element("span", "speaker", speaker));
  const code = language.split("-")[0];
  row.append(Object.assign(element("p", "text", text), { lang: code.length <= 3 && code !== "all" ? code : "" }));
  return row;
}

// A term starts a word. In Latin letters it also ends one; other scripts join endings on.
function uses(text, term) {
  const literal = term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const end = /\w$/.test(term) ? "(?![\\p{L}\\p{N}])" : "";
  return new RegExp(`(?<![\\p{L}\\p{M}\\p{N}])${literal}${end}`, "iu").test(text);
}

export function drawThread(item) {
  $("title").textContent = item.title;
  for (const side of ["before", "after"])
    $(side).replaceChildren(...item.context.filter((each) => each.side === side).map((each) => entry(each, "around")));
  $("comment").replaceChildren(entry(item, "focus"));
  const terms = (glossary[item.language] ?? []).filter(([term]) => uses(item.text, term));
  $("terms").replaceChildren(...terms.flatMap(([term, meaning]) => [element("dt", "", term), element("dd", "", meaning)]));
  $("widen").hidden = !item.more;
  $("comment").scrollIntoView({ block: $("comment").offsetHeight > $("reading").offsetHeight ? "start" : "center" });
}
