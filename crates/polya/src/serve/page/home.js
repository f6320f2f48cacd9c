// The first screen: a place to type, examples, earlier work, and the folder's files.

import { h, iconButton, prose, show, warn } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { call } from "./server.js";
import * as store from "./store.js";

const LANGUAGES = { english: "English", space: "Space", pddl: "PDDL" };
const ENDINGS = { txt: "english", space: "space", pddl: "pddl" };
const BLANK = `problem count "Count to ten." {
  state n: 0..10 = 0
  operator add(k: 1..3) "Add {k}." { require n + k <= 10; n += k }
  goal n == 10
}
`;

const file = (name, text = "") => ({ language: ENDINGS[name.split(".").pop().toLowerCase()], name, text });

function open(title, given, more) {
  const [first] = given;
  const files = {
    english: [first, file("formulation.space")],
    space: [first],
    pddl: given[1] ? given
      : /\(\s*domain\b/i.test(first.text) || !first.text ? [first, file("problem.pddl")]
      : [file("domain.pddl"), first],
  }[first.language];
  location.hash = store.create(title, files, { starts: true, ...more }).id;
}

function openText(text) {
  const name = /^\s*\(\s*define\b/im.test(text) ? "domain.pddl"
    : /^\s*(space|problem) \w+.*\{/m.test(text) ? "problem.space"
    : "problem.txt";
  const words = text.trim().split(/\s+/);
  store.write("polya.draft", "");
  open(words.slice(0, 8).join(" ").slice(0, 80) + (words.length > 8 ? "…" : ""), [file(name, text)]);
}

async function openExample({ title, names, more }) {
  const get = async (name) => file(name.split("/").pop(), await (await fetch(`/page/${name.includes("/") ? "" : "examples/"}${name}`)).text());
  open(title, await Promise.all(names.map(get)), more);
}

/** A PDDL problem brings the `domain.pddl` beside it. */
async function openFile(name, listed) {
  const domain = name.replace(/[^/\\]*\.pddl$/i, "domain.pddl");
  const names = domain !== name && listed.includes(domain) ? [domain, name] : [name];
  const answers = await Promise.all(names.map((each) => call({ do: "open", name: each })));
  const failed = answers.find((each) => each.text === undefined);
  warn("file", failed?.report.message ?? "");
  if (failed) return;
  const files = answers.map(({ text }, at) => file(names[at], text));
  open(name, /\(\s*domain\b/i.test(files.at(-1).text) ? files.slice(-1) : files, { starts: false });
}

function ask(note) {
  const text = h("textarea", {
    rows: 4,
    "aria-label": "A problem",
    placeholder: "I have a 3-litre jug and a 5-litre jug, both empty. I can fill a jug, empty it, or pour one into the other. How do I get exactly 4 litres in one jug?",
    oninput: () => store.write("polya.draft", text.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(),
  }, store.read("polya.draft"));
  const submit = () => (text.value.trim() ? openText(text.value) : text.focus());
  return h(".ask", text, h(".row", note, h("button.primary", { onclick: submit, title: "Ctrl+Enter" }, "Solve")));
}

function earlier(section) {
  const row = (work) => h("li",
    h("a", { href: `#${work.id}` }, work.title),
    h("small", `${LANGUAGES[work.files[0].language]} · ${new Date(work.changed).toLocaleDateString()}`),
    iconButton("close", `Delete ${work.title}`, () => {
      if (!confirm(`Delete “${work.title}” from this browser?`)) return;
      store.remove(work.id);
      earlier(section);
    }));
  const works = store.all();
  return show(section, works.length > 0 && [h("h2", "Your work"), h("ul.listing", works.map(row))]);
}

export function home() {
  const [note, folder] = [h("small"), h("section")];
  call({ do: "about" }).then(({ model, files, is_whole, folder: path }) => {
    if (!files) return;
    show(note, prose(model ? `English is sent to \`${model}\`.`
      : "With no model, polya reads only classic puzzles. For any problem, start it with `--model`."));
    const row = (name) => h("li", h("button.link", { onclick: () => openFile(name, files) }, name));
    show(folder, files.length > 0 && [
      h("h2", { title: path }, "In this folder"),
      h("ul.listing", files.map(row)),
      !is_whole && h("small", "There are more. Start polya in a smaller folder to see them."),
    ]);
  });
  const card = (example) => h("button.example", { onclick: () => openExample(example) },
    h("small", example.kind), h("b", example.title), h("span", example.about));
  const blank = (label, given) => h("button.link", { onclick: () => open(label, given, { starts: false }) }, label);
  return h(".home",
    h("h1", "Describe a problem. Get a checked plan."),
    h("p.lead", "polya writes down the states, moves and rules, shows you what it understood, and finds the cheapest plan or proves that there is none."),
    ask(note),
    h(".row.heading", h("h2", "Examples"),
      blank("New space", [file("problem.space", BLANK)]), blank("New PDDL", [file("domain.pddl")])),
    h(".examples", EXAMPLES.map(card)),
    h(".columns", earlier(h("section")), folder));
}
