// A page of cases. Its whole state is in the address, after the #. Texts are only ever set as text.
"use strict";

const PER_PAGE = 20;
const MATHML = "http://www.w3.org/1998/Math/MathML";
const LINKS_ONLY = ["pair", "case"];
const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const columns = (listed) => new Map(listed.map(([name, values, codes]) => [name, { values, codes }]));
const filters = columns(index.filters);
const metrics = columns(index.metrics);
const valueOf = (column, place) => column?.values[column.codes[place]];
const everyCase = [...Array(index.size).keys()];
const form = byId("filters");
const state = () => new URLSearchParams(location.hash.slice(1));
const plain = (name) => name.replaceAll("_", " ") || "(none)";
const number = (count) => count.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function link(text, entries) {
  const address = new URLSearchParams(entries);
  if (state().has("typed")) address.set("typed", "on");
  return element("a", { href: `#${address}` }, text);
}

// Transcripts

const files = new Map();
const transcripts = [];

function takeTranscripts(file, taken) {
  taken.forEach((transcript, place) => (transcripts[file * index.perFile + place] = transcript));
}

function load(places) {
  const wanted = [...new Set(places.map((place) => Math.floor(place / index.perFile)))];
  for (const file of wanted.filter((file) => !files.has(file))) {
    const src = `${index.files}-${file}.js`;
    files.set(file, new Promise((onload, fail) => {
      const onerror = () => fail(new Error(`${src} is missing. Keep the report's folder whole.`));
      document.head.append(element("script", { src, onload, onerror }));
    }));
  }
  return Promise.all(wanted.map((file) => files.get(file)));
}

const asTyped = (part) => (typeof part === "string" ? part : part[0]);
const wholeText = (place) => transcripts[place].flat().map(([, parts]) => parts.map(asTyped).join("")).join("\n");

function formula([tag, attributes, content]) {
  const made = document.createElementNS(MATHML, tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...(typeof content === "string" ? [content] : content.map(formula)));
  return made;
}

function listing(entries, className, isTyped) {
  const list = element("dl", { className });
  for (const [label, parts] of entries) {
    const text = element("dd", {}, parts.length ? "" : "(empty)");
    parts.forEach((part) => text.append(isTyped || typeof part === "string" ? asTyped(part) : formula(part[1])));
    list.append(element("dt", {}, label), text);
  }
  return list;
}

function article(place, isTyped) {
  const [turns, facts, details] = transcripts[place];
  const own = (names) => names.map((name) => [name, valueOf(filters.get(name), place)]);
  const named = (names) => own(names).filter(([, value]) => value).map((pair) => pair.map(plain).join(": ")).join(" · ");
  const first = index.compared ? [index.compared, "verdict"] : [...filters.keys()].slice(0, 1);
  const rest = element("p", { className: "note" }, named(offered.filter((name) => !first.includes(name))));
  const links = [link("Link to this case", own(["case"]))];
  if (filters.has("pair")) links.push(link(`All ${index.compared}s on this case, side by side`, own(index.held)));
  const made = element("article", {}, element("h2", {}, named(first)), rest, element("p", {}, ...links));
  made.append(listing(turns, "turns", isTyped), listing(facts, "facts", isTyped));
  if (details.length) made.append(element("details", {}, element("summary", {}, "More"), listing(details, "", isTyped)));
  return made;
}

// Filters

// A filter with one value tells no cases apart. It still holds when an address names it.
const offered = [...filters.keys()].filter((name) => !LINKS_ONLY.includes(name) && filters.get(name).values.length > 1);
const menus = [...offered, ...(metrics.size ? ["metric", "outcome"] : [])];
form.prepend(...menus.map((name) => element("label", {}, plain(name), element("select", { name }))));

function testsOf(chosen) {
  const tests = new Map();
  const metric = metrics.get(chosen.get("metric"));
  for (const [name, value] of chosen) {
    if (filters.has(name)) tests.set(name, (place) => valueOf(filters.get(name), place) === value);
    else if (name === "metric") tests.set(name, (place) => valueOf(metric, place) !== undefined);
    else if (name === "outcome" && metric) tests.set(name, (place) => valueOf(metric, place) === value);
  }
  return tests;
}

function passing(places, tests, ignored = []) {
  const kept = [...tests].filter(([name]) => !ignored.includes(name));
  return places.filter((place) => kept.every(([, test]) => test(place)));
}

function tally(column, places) {
  const counts = new Map(column?.values.map((value) => [value, 0]));
  for (const value of places.map((place) => valueOf(column, place))) {
    if (value !== undefined) counts.set(value, counts.get(value) + 1);
  }
  return counts;
}

// Each choice shows the number of cases that it would leave, given the other filters.
function fillMenu(name, chosen, places, tests) {
  const left = passing(places, tests, name === "metric" ? [name, "outcome"] : [name]);
  const counted = (column) => left.filter((place) => column.codes[place] >= 0).length;
  const counts = name === "metric" && metrics.size
    ? new Map([...metrics].map(([metric, column]) => [metric, counted(column)]))
    : tally(name === "outcome" ? metrics.get(chosen.get("metric")) : filters.get(name), left);
  const current = chosen.get(name);
  if (current !== null && !counts.has(current)) counts.set(current, 0);
  const options = [...counts].filter(([value, count]) => count || value === current).map(
    ([value, count]) => new Option(`${plain(value)} (${number(count)})`, `=${value}`, false, value === current),
  );
  form.elements[name].replaceChildren(new Option(`any (${number(left.length)})`, ""), ...options);
  form.elements[name].disabled = name === "outcome" && !chosen.has("metric");
}

function summary(chosen, found, first, shown) {
  let text = `${number(found.length)} ${found.length === 1 ? "case" : "cases"}`;
  if (chosen.has("pair")) text += ` on ${chosen.get("pair")}`;
  if (metrics.has(chosen.get("metric")) && found.length) {
    const counts = tally(metrics.get(chosen.get("metric")), found);
    const each = ["yes", "no", "unknown"].map((outcome) => `${number(counts.get(outcome) ?? 0)} ${outcome}`);
    text += `. For ${plain(chosen.get("metric"))}: ${each.join(", ")}`;
  }
  return `${text}.${shown < found.length ? ` Showing ${number(first + 1)}–${number(first + shown)}.` : ""}`;
}

async function show() {
  const address = location.hash;
  const chosen = state();
  const tests = testsOf(chosen);
  const sought = (chosen.get("text") ?? "").toLowerCase();
  form.elements.text.value = chosen.get("text") ?? "";
  form.elements.typed.checked = chosen.has("typed");
  if (sought) {
    byId("count").textContent = "Searching…";
    await load(everyCase);
  }
  const places = sought ? everyCase.filter((place) => wholeText(place).toLowerCase().includes(sought)) : everyCase;
  const found = passing(places, tests);
  const pages = Math.max(1, Math.ceil(found.length / PER_PAGE));
  const page = Math.min(pages, Math.max(1, parseInt(chosen.get("page")) || 1));
  const shown = found.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  await load(shown);
  if (address !== location.hash) return; // a newer choice is being shown
  menus.forEach((name) => fillMenu(name, chosen, places, tests));
  byId("count").textContent = summary(chosen, found, (page - 1) * PER_PAGE, shown.length);
  byId("cases").className = chosen.has("pair") ? "beside" : "";
  byId("cases").replaceChildren(...shown.map((place) => article(place, chosen.has("typed"))));
  const steps = [["Previous page", page - 1], ["Next page", page + 1]].filter(([, to]) => to >= 1 && to <= pages);
  byId("more").replaceChildren(...steps.map(([text, to]) => link(text, { ...Object.fromEntries(chosen), page: to })));
}

const update = () => show().catch((error) => (byId("count").textContent = error.message));

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  const chosen = state();
  const isSet = target.type === "checkbox" ? target.checked : target.value;
  if (isSet) chosen.set(target.name, target.tagName === "SELECT" ? target.value.slice(1) : target.value);
  else chosen.delete(target.name);
  if (target.name === "metric") chosen.delete("outcome");
  if (target.name !== "typed") ["page", "case"].forEach((name) => chosen.delete(name));
  location.hash = chosen;
};

// The cases are drawn after the browser would have restored the reader's place, so the page does that.
history.scrollRestoration = "manual";
document.onclick = ({ target }) => target.closest("a") && history.replaceState({ top: scrollY }, "");

async function arrive() {
  const isFiltering = form.contains(document.activeElement);
  await update();
  if (location.hash && !isFiltering) byId("count").focus(); // the link that was followed is gone
  if (history.state && !isFiltering) scrollTo(history.state);
}
window.onhashchange = arrive;
arrive();
