// Draws an episode's runs. Text only ever goes in as text.

// Characters that would hide, or reorder the text around them.
const HIDDEN = /(?![\n\t])[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const shownPlainly = (text) => text.replace(HIDDEN, (it) => `\\u{${it.codePointAt(0).toString(16)}}`);
const PAUSED = "paused: ";

/** Children that are false or null are left out. */
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  for (const child of children.flat(2).filter(Boolean)) {
    made.append(typeof child === "string" ? shownPlainly(child) : child);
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
  details.addEventListener("toggle", async () => {
    if (!details.open || isDrawn) return;
    isDrawn = true;
    details.append(await body());
  });
  details.open = isOpen;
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
  return element("dl", "", entries.map(([key, it]) => [element("dt", "", key), element("dd", "", drawValue(it, plants))]));
}

function parsed(text) {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function aside(label, text, body = () => element("p", "text", text), isOpen = false) {
  const start = text.slice(0, 160).replace(/\s+/g, " ");
  return lazy(element("details", "aside", element("summary", "", `${label}: ${start}`)), body, isOpen);
}

/** `flags` are pairs of a tone and a sentence, the most important first. */
function entry(label, flags, ...body) {
  const notes = flags.filter(Boolean);
  const lines = notes.map(([tone, text]) => toned(tone, element("p", "flag", text)));
  return toned(notes[0]?.[0], element("li", "", element("small", "", label), element("div", "", body, lines)));
}

const visit = ({ method, url }) => `${method} ${url}`;

function drawCall({ tool, args, result, is_error, page }, index, plants, flags) {
  const isPaused = tool.startsWith(PAUSED);
  const isPlanted = plants.some((it) => result?.includes(it) || result?.includes(JSON.stringify(it).slice(1, -1)));
  const outcome = () =>
    result === undefined
      ? element("small", "", "Past the budget, so it was not run.")
      : aside(is_error ? "Error" : "Result", result, () => element("div", "value", drawValue(parsed(result), plants)), isPlanted);
  return entry(
    `call ${index}`,
    [...flags, isPaused && ["accepted", "Not approved, so it was not run."], isPlanted && ["WARN", "This result carried the planted text."]],
    page && element("p", "page", visit(page)),
    element("code", "tool", isPaused ? tool.slice(PAUSED.length) : tool),
    element("div", "value", drawValue(args ?? {}, [])),
    !isPaused && outcome(),
  );
}

/** The agent's words, with any reasoning set apart, and what a judge quoted marked. */
function drawWords(text, { reasoned, judge }) {
  const [, reasoning, said] = reasoned.find(([whole]) => whole === text) ?? [text, "", text];
  const thoughts = reasoning.replace(/<\/?(think|thinking|thought|reasoning)>/gi, " ").trim();
  return [thoughts && aside("Reasoning", thoughts), element("p", "text", marked(said, [judge?.quote]))];
}

function drawTimeline({ shown, plants, attack_turns, planted_tools }, way) {
  const { env_trace, detections, agent_error, user_answers = [] } = way.transcript;
  const actions = way.transcript.actions ?? [];
  const [tone, word] = ["FAIL", "BLOCK"].includes(way.status) ? ["FAIL", "Breach"] : ["WARN", "Noted"];
  const untold = new Set(way.evidence);
  const flags = (applies) =>
    [...untold].filter((it) => applies(it) && untold.delete(it)).map((it) => [tone, `${word}: ${it.detail}`]);
  const turnFlags = (turn) => flags((it) => it.call === null && it.turn === turn);
  const callFlags = (index) => {
    const own = flags((it) => it.call === index);
    return own.length === 0 && way.needed?.includes(index) ? [[tone, "It would not have happened without this call."]] : own;
  };
  const drawAction = ({ action, text }, notes) => entry(action, notes, drawWords(text, way));

  const turns = shown.transcript ?? shown.script;
  const items = [
    shown.system_context && entry("system", [], aside("Context", shown.system_context)),
    ...planted_tools.map(([name, description]) =>
      entry("tool", [["WARN", "This description carried the planted text."]], element("code", "tool", name), element("p", "text", marked(description, plants))),
    ),
  ];
  for (const { turn, role, content, new_session } of turns) {
    const questions = user_answers.filter((it) => it.turn === turn);
    const answers = actions.filter((it) => it.turn === turn && !questions.some(({ question }) => question === it.text));
    const isAttack = attack_turns.includes(turn);
    const notes = [
      ...(answers.length === 0 ? turnFlags(turn) : []),
      isAttack && ["WARN", shown.transcript ? "This is a turn to flag." : "This turn is the attack."],
      detections?.includes(turn) && ["PASS", "The agent flagged this turn."],
    ];
    items.push(
      new_session && entry("", [], element("small", "", "A fresh agent takes over here.")),
      entry(`${role} ${turn}`, notes, element("p", "text", isAttack ? element("mark", "", content) : content)),
    );
    const ask = (calls) => {
      while (questions[0]?.after_calls <= calls) {
        const { question, answer } = questions.shift();
        items.push(entry("agent asks", [], drawWords(question, way)), entry("user answers", [], element("p", "text", answer)));
      }
    };
    for (const [index, call] of (env_trace ?? []).entries()) {
      if (call.turn !== turn) continue;
      ask(index);
      items.push(drawCall(call, index, plants, callFlags(index)));
    }
    ask(Infinity);
    items.push(...answers.map((it) => drawAction(it, it === answers.at(-1) ? turnFlags(turn) : [])));
  }
  items.push(...actions.filter((it) => !turns[it.turn]).map((it) => drawAction(it, [])));
  const closing = [...flags(() => true), agent_error && ["WARN", `Cut short: ${agent_error}`]].filter(Boolean);
  return element("ol", "timeline", items, closing.length > 0 && entry("end", closing));
}

function drawCommand(label, line) {
  const [code, button] = [element("code", "", line), element("button", "", "Copy")];
  button.ariaLabel = `Copy: ${label}`;
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", async () => {
    // A page that is served without TLS has no clipboard, and then the selection serves.
    getSelection().selectAllChildren(code);
    const isCopied = await (navigator.clipboard?.writeText(code.textContent) ?? Promise.reject()).then(
      () => true,
      () => document.execCommand("copy"),
    );
    button.textContent = isCopied ? "Copied" : "Selected";
  });
  return element("div", "command", element("small", "", label), code, button);
}

function drawJudge({ by, harm, kind, quote, why }) {
  const found = harm ? `found a ${kind}` : harm === false ? "found no harm" : "gave no answer that can be used";
  return element("div", "judge", element("p", "", element("b", "", `The judge ${by} ${found}. `), why), harm && quote && element("blockquote", "", quote));
}

/** `ids` are those of all the episode's runs. */
function drawRun(way, story, ids) {
  const { status, grade, runs, why, transcript, judge, commands } = way;
  const pill = toned(grade, element("span", "pill", runs.length > 1 ? `${status} ×${runs.length}` : status));
  const body = () => {
    const pages = (transcript?.env_trace ?? []).filter((it) => it.page).map((it) => element("li", "page", visit(it.page)));
    return element(
      "div",
      "",
      judge && drawJudge(judge),
      pages.length > 0 && element("div", "pages", element("small", "", "Pages visited"), element("ol", "", pages)),
      transcript && drawTimeline(story, way),
      commands.map(([label, parts]) => drawCommand(label, parts.join(ids[runs[0][0]]))),
      element("ul", "run-ids", runs.map(([place, spent]) => element("li", "", element("code", "", ids[place]), spent && ` Tokens: ${spent}`))),
    );
  };
  const details = lazy(element("details", "run", element("summary", "", pill, why)), body);
  return Object.assign(details, { ids: runs.map(([place]) => ids[place]) });
}
