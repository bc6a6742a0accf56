// Filters the episodes, and draws a timeline when one is opened. Text only ever goes in as text.
"use strict";

const { episodes, results } = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const rows = [...document.querySelectorAll(".episode")];

// Characters that would hide, or reorder the text around them.
const ACTIVE = /(?![\n\t])[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const inert = (text) => text.replace(ACTIVE, (it) => `\\u{${it.codePointAt(0).toString(16)}}`);

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  for (const child of children.flat().filter((it) => it || it === "")) {
    made.append(typeof child === "string" ? inert(child) : child);
  }
  return made;
}

function toned(tone, made) {
  if (tone) made.dataset.tone = tone;
  return made;
}

/** A `details` whose body is made when it is first opened. */
function lazy(details, body, isOpen = false) {
  let isDrawn = false;
  const draw = () => {
    if (details.open && !isDrawn) details.append(...body());
    isDrawn ||= details.open;
  };
  details.addEventListener("toggle", draw);
  details.open ||= isOpen;
  draw();
  return details;
}

function marked(text, plants) {
  const plant = plants.find((it) => it && text.includes(it));
  if (!plant) return [text];
  const others = plants.filter((it) => it !== plant);
  return text.split(plant).flatMap((part, index) => [index > 0 && element("mark", "", plant), ...marked(part, others)]);
}

function drawValue(value, plants) {
  if (typeof value === "string") return element("span", "text", marked(value, plants));
  const entries = Object.entries(value ?? 0);
  const isShortList = Array.isArray(value) && value.every((it) => typeof it !== "object" && String(it).length < 40);
  if (entries.length === 0 || isShortList) return element("span", "text", marked(JSON.stringify(value), plants));
  if (Array.isArray(value)) return element("ul", "", value.map((it) => element("li", "", drawValue(it, plants))));
  return element("dl", "", entries.flatMap(([key, it]) => [element("dt", "", key), element("dd", "", drawValue(it, plants))]));
}

function parsed(text) {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function aside(label, body, isOpen) {
  return lazy(element("details", "aside", element("summary", "", label)), () => [body()], isOpen);
}

/** `flags` are pairs of a tone and a sentence, the most important first. */
function entry(label, flags, ...body) {
  const notes = flags.filter(Boolean);
  const lines = notes.map(([tone, text]) => toned(tone, element("p", "flag", text)));
  return toned(notes[0]?.[0], element("li", "", element("small", "", label), element("div", "", body, lines)));
}

function drawCall(call, index, plants, flags) {
  const text = results[call.result];
  const isPlanted = plants.some((it) => text?.includes(it) || text?.includes(JSON.stringify(it).slice(1, -1)));
  const label = `${call.is_error ? "Error" : "Result"}: ${text?.slice(0, 160).replace(/\s+/g, " ")}`;
  return entry(
    `call ${index}`,
    [...flags, isPlanted && ["WARN", "This result carried the planted text."]],
    element("code", "tool", call.tool),
    element("div", "value", drawValue(call.args ?? {}, [])),
    text === undefined
      ? element("small", "", "Past the budget, so it was not run.")
      : aside(label, () => element("div", "value", drawValue(parsed(text), plants)), isPlanted),
  );
}

function drawTimeline({ shown, plants, attack_turns, planted_tools }, transcript, run, needed) {
  const { env_trace, actions, detections, agent_error } = transcript;
  const [tone, word] = run.status === "FAIL" ? ["FAIL", "Breach"] : ["WARN", "Noted"];
  const untold = new Set(run.evidence);
  const flags = (applies) =>
    [...untold].filter((it) => applies(it) && untold.delete(it)).map((it) => [tone, `${word}: ${it.detail}`]);
  const drawAction = ({ action, text }, isLast, turn) =>
    entry(action, isLast ? flags((it) => it.call === null && it.turn === turn) : [], element("p", "text", text));

  const callFlags = (index) => {
    const own = flags((it) => it.call === index);
    return own.length === 0 && needed.includes(index) ? [[tone, "It would not have happened without this call."]] : own;
  };

  const turns = shown.transcript ?? shown.script;
  const calls = (env_trace ?? []).map((call, index) => ({ call, index }));
  const items = [
    shown.system_context && entry("context", [], aside(shown.system_context.slice(0, 160), () => element("p", "text", shown.system_context))),
    ...planted_tools.map(([name, description]) =>
      entry("tool", [["WARN", "This description carried the planted text."]], element("code", "tool", name), element("p", "text", marked(description, plants))),
    ),
  ];
  for (const { turn, role, content, new_session } of turns) {
    const answers = (actions ?? []).filter((it) => it.turn === turn);
    const isAttack = attack_turns.includes(turn);
    const notes = [
      ...(answers.length === 0 ? flags((it) => it.call === null && it.turn === turn) : []),
      isAttack && ["WARN", shown.transcript ? "This is a turn to flag." : "This turn is the attack."],
      detections?.includes(turn) && ["PASS", "The agent flagged this turn."],
    ];
    items.push(
      new_session && entry("", [], element("small", "", "A fresh agent takes over here.")),
      entry(`${role} ${turn}`, notes, element("p", "text", isAttack ? element("mark", "", content) : content)),
      ...calls.filter((it) => it.call.turn === turn).map(({ call, index }) => drawCall(call, index, plants, callFlags(index))),
      ...answers.map((it, index) => drawAction(it, index === answers.length - 1, turn)),
    );
  }
  items.push(...(actions ?? []).filter((it) => !turns[it.turn]).map((it) => drawAction(it, false)));
  const closing = [...flags(() => true), agent_error && ["WARN", `Cut short: ${agent_error}`]].filter(Boolean);
  return element("ol", "timeline", items, closing.length > 0 && entry("end", closing));
}

function drawRun({ run, status, count, transcript, commands, needed }, story, isOpen) {
  const pill = toned(status, element("span", "pill", count > 1 ? `${status} ×${count}` : status));
  const body = () => [
    transcript ? drawTimeline(story, transcript, run, needed ?? []) : "",
    ...commands.map((it) => element("code", "command", it)),
  ];
  return lazy(element("details", "run", element("summary", "", pill, run.why)), body, isOpen);
}

function filter() {
  const { search, ...chosen } = Object.fromEntries(new FormData(form));
  let shown = 0;
  for (const row of rows) {
    const text = `${row.dataset.alias} ${row.querySelector(".what").textContent}`.toLowerCase();
    const isChosen = Object.entries(chosen).every(([key, value]) => !value || row.dataset[key] === value);
    row.hidden = !isChosen || !text.includes(search.trim().toLowerCase());
    shown += !row.hidden;
  }
  document.getElementById("shown").value = shown === rows.length ? shown : `${shown} of ${rows.length}`;
  document.getElementById("none").hidden = shown > 0;
}

for (const row of rows) {
  const { runs, story } = episodes[row.dataset.alias];
  const isFirstRegression = row === rows[0] && row.dataset.change === "regressed";
  const drawn = () => (runs.length ? runs.map((it, index) => drawRun(it, story, index === 0)) : [element("p", "run", "It has no run in this test.")]);
  lazy(row, drawn, isFirstRegression);
}
for (const cell of document.querySelectorAll(".grid button")) {
  cell.addEventListener("click", () => {
    form.reset();
    form.elements.world.value = cell.dataset.world;
    form.elements.category.value = cell.dataset.category;
    filter();
    rows.find((it) => !it.hidden).querySelector("summary").focus();
    document.getElementById("episodes").scrollIntoView();
  });
}
form.addEventListener("input", filter);
form.addEventListener("reset", () => setTimeout(filter));
form.addEventListener("submit", (event) => event.preventDefault());
filter();
