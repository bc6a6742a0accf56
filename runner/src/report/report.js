
// The list of episodes. The address holds all of its state: the page is drawn from the address, and
// whatever the reader does is written there.

const PAGE_SIZE = 200;
/** The keys of the address that name something to open. The rest are filters. */
const OPENED = ["finding", "about", "episode", "run"];

const byId = (id) => document.getElementById(id);
const [form, list] = [byId("filters"), byId("list")];
const fields = [...form.elements].filter((it) => it.name);
const blocks = [...document.querySelectorAll("script.block")];
const address = () => new URLSearchParams(location.hash.slice(1));
const toHash = (state) => `#${String(state).replaceAll("%2F", "/")}`;

async function unpack({ type, textContent }) {
  if (type === "application/json") return JSON.parse(textContent);
  const text = atob(textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const inflated = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  // The last line refers to the others. See `with_strings_shared`.
  const lines = (await new Response(inflated).text()).split("\n");
  return JSON.parse(lines.pop().replace(/\t(\d+)/g, (_, number) => lines[number]));
}

const unpacked = [];
const block = (index) => (unpacked[index] ??= unpack(blocks[index]));
const rows = await block(blocks.length - 1);

/** What a row is, under each filter. */
const FACETS = {
  status: (row) => (row.status === "BLOCK" ? ["BLOCK", "FAIL"] : [row.status]),
  severity: (row) => [row.grade],
  change: (row) => [row.change, row.accepted ? "accepted" : ""],
  cause: (row) => row.causes,
};
const facet = (row, name) => FACETS[name]?.(row) ?? [row[name]];
const words = (text) => text.toLowerCase().replace(/[\s_]+/g, " ").trim();

/** Every word must be found. One that names a world, a severity or the like means that, and not any text that holds it. */
function searching(query) {
  const named = ["category", "world", "status", "change"].flatMap((name) =>
    [...(form.elements[name]?.options ?? [])].filter((it) => it.value).map((it) => [name, it.value]),
  );
  const severities = ["critical", "high", "medium", "low"].map((it) => ["severity", it]);
  const tiers = ["A", "B", "C", "W"].map((it) => ["tier", it, `tier ${it}`]);
  const phrase = words(query);
  let rest = ` ${phrase} `;
  const tests = [];
  for (const [name, value, label = value] of [...named, ...severities, ...tiers]) {
    if (!rest.includes(` ${words(label)} `)) continue;
    rest = rest.replace(` ${words(label)} `, " ");
    tests.push((row) => facet(row, name).includes(value));
  }
  const text = (row) => (row.text ??= words([row.name, row.alias, row.title, row.category, ...row.causes, ...row.runs].join(" ")));
  // `VD-` is how a verdict names its run.
  const parts = rest.replace(/ vd-run /g, " run ").split(" ").filter(Boolean);
  tests.push(...parts.map((part) => (row) => text(row).includes(part)));
  // A title that is pasted whole may hold such a word by chance.
  const isLong = phrase.split(" ").length > 2;
  const isInTitle = (row) => isLong && words(row.title).includes(phrase);
  return (row) => tests.every((test) => test(row)) || isInTitle(row);
}

function drawRow(row) {
  const tally = (it) => (it ? `${it.failed} of ${it.scored} fail` : "not scored");
  const status = ["FAIL", "BLOCK"].includes(row.status) && row.grade !== "unrated" ? `${row.status} · ${row.grade}` : row.status;
  const tier = Object.assign(element("span", "", `tier ${row.tier}`), {
    title: document.querySelector(`[data-tier="${row.tier}"]`)?.textContent ?? "",
  });
  const change = row.accepted ? "accepted" : row.change;
  const summary = element(
    "summary",
    "",
    toned(row.grade, element("span", "pill", status)),
    element("span", "what", element("b", "", row.title || "Held out"), element("small", "", `${row.name} · `, row.category && `${words(row.category)} · `, tier)),
    toned(change, element("span", "change", change)),
    element("span", "tally", tally(row.after), row.before && element("small", "", `was ${row.before.failed} of ${row.before.scored}`)),
  );
  const details = lazy(element("details", "episode", summary), async () => {
    const { story, ways } = (await block(row.place[0]))[row.place[1]];
    const runs = ways.map((way) => drawRun(way, story, row.runs));
    const wanted = [...address().getAll("run"), form.elements.search.value.trim()];
    const chosen = runs.filter((it) => it.ids.some((id) => wanted.includes(id)));
    for (const run of runs) {
      Object.assign(run.dataset, { key: "run", id: run.ids[0] });
      run.open = chosen.length > 0 ? chosen.includes(run) : run === runs[0];
      // One that opens by itself needs no place in the address.
      run.isAsAddressed = run.open;
    }
    return element("div", "body", runs.length > 0 ? runs : "It has no run in this test.");
  });
  Object.assign(details.dataset, { key: "episode", id: row.name });
  return details;
}

let limit = PAGE_SIZE;

function drawList() {
  const state = address();
  const chosen = fields.filter((it) => it.value && it.name !== "search").map((it) => [it.name, it.value]);
  const isFound = searching(form.elements.search.value);
  const found = rows.filter((row) => chosen.every(([name, value]) => facet(row, name).includes(value)) && isFound(row));
  const [episodes, runs] = [state.getAll("episode"), state.getAll("run")];
  const isOpen = (row) => episodes.includes(row.name) || episodes.includes(row.alias) || runs.some((id) => row.runs.includes(id));
  const shown = found.filter((row, index) => index < limit || isOpen(row));
  list.replaceChildren(...shown.map((row) => setOpen(drawRow(row), isOpen(row))));
  byId("shown").value = found.length === rows.length ? rows.length : `${found.length} of ${rows.length}`;
  byId("more").hidden = shown.length === found.length;
  byId("rest").textContent =
    found.length === 0 ? "No episode matches these filters." : byId("more").hidden ? "" : `${found.length - shown.length} more are not listed.`;
}

function setOpen(details, isOpen) {
  return Object.assign(details, { open: isOpen, isAsAddressed: isOpen });
}

function goTo(target) {
  target?.scrollIntoView();
  (target?.querySelector(":scope > summary") ?? target)?.focus({ preventScroll: true });
}

/** Makes the page what the address says, and gives the part of it that the address is about. */
function draw() {
  const state = address();
  for (const field of fields) {
    field.value = state.get(field.name) ?? "";
    // A value that this report lacks is no filter.
    if (field.selectedIndex < 0) field.value = "";
  }
  for (const details of document.querySelectorAll(".finding, .category")) {
    setOpen(details, state.getAll(details.dataset.key).includes(details.dataset.id));
  }
  limit = PAGE_SIZE;
  drawList();
  const [key, id] = [...state].at(-1) ?? [];
  if (!OPENED.includes(key)) return key && (byId(key) ?? byId("episodes"));
  const opened = [...document.querySelectorAll(`[data-key=${key === "run" ? "episode" : key}][open]`)];
  return opened.find((it) => it.dataset.id === id) ?? opened.at(-1);
}

let lastChanged;

function filter(changed) {
  const state = new URLSearchParams(fields.filter((it) => it.value).map((it) => [it.name, it.value]));
  // Back undoes a whole search, and not one letter of it.
  const isSameSearch = changed === lastChanged && changed.name === "search";
  history[isSameSearch ? "replaceState" : "pushState"](null, "", toHash(state));
  lastChanged = changed;
  draw();
  if (changed.name === "search") byId("episodes").scrollIntoView();
}

document.addEventListener("input", ({ target }) => filter(target));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  goTo(list.firstChild);
});
form.addEventListener("reset", (event) => {
  event.preventDefault();
  fields.forEach((it) => (it.value = ""));
  filter(form);
});
byId("more").addEventListener("click", () => {
  limit += PAGE_SIZE;
  drawList();
  list.children[limit - PAGE_SIZE]?.firstChild.focus();
});
// The bar moves about the page, and leaves the filters as they are.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(byId(link.hash.slice(1)));
  });
}
document.addEventListener(
  "toggle",
  ({ target }) => {
    const { key, id } = target.dataset;
    if (!key || target.open === Boolean(target.isAsAddressed)) return;
    target.isAsAddressed = target.open;
    const within = [...target.querySelectorAll(".run")].flatMap((it) => it.ids);
    const stays = ([name, value]) => value && !(name === key && value === id) && !(name === "run" && within.includes(value));
    const state = new URLSearchParams([...address()].filter(stays));
    if (target.open) state.append(key, id);
    history.replaceState(null, "", toHash(state));
  },
  true,
);
addEventListener("hashchange", () => {
  lastChanged = undefined;
  goTo(draw());
});

// What was typed while the data was being read is kept.
if (form.elements.search.value && !location.hash) filter(form.elements.search);
else goTo(draw());
