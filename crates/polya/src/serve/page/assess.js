// The assessment of agents: what to change, each property, and the evidence for each verdict.

import { COMMITMENTS, taskOf } from "./agent.js";
import { h, prose, show } from "./dom.js";
import { checkbox, empty, section, select } from "./parts.js";

const spaced = (name) => name.replaceAll("_", " ");

function pill(value) {
  const [tone, text] = { true: ["good", "yes"], false: ["bad", "no"], unknown: ["warn", "unknown"], null: ["plain", "does not apply"] }[value] ?? [];
  if (tone) return h(`span.pill.${tone}`, text);
  return h("span", typeof value === "object" ? Object.entries(value).map(([plan, starts]) => `${plan}: ${starts.length}`).join(", ") : `${value}`);
}

const words = (lines) => h("pre.evidence", prose(lines.join("\n")));

/** A column for each agent. Choosing a verdict shows its evidence below. */
function properties({ agents, bodies = {}, evidence }) {
  const columns = Object.entries({ ...agents, ...Object.fromEntries(Object.entries(bodies).map(([name, row]) => [`body ${name}`, row])) });
  const names = [...new Set(columns.flatMap(([, row]) => Object.keys(row)))];
  const details = h(".stack", { "aria-live": "polite" }, h("small", "Choose a verdict to see its evidence."));
  const cell = (name) => ([subject, row]) => {
    if (!(name in row)) return h("td");
    const finding = evidence.find((each) => each.subject === subject && spaced(each.property) === spaced(name));
    const onclick = ({ currentTarget }) => {
      for (const button of table.querySelectorAll("button")) button.ariaPressed = button === currentTarget;
      show(details, h("b", `${subject}: ${spaced(name)}`), words(finding.words)).scrollIntoView({ block: "nearest" });
    };
    return h("td", finding ? h("button.quiet", { onclick, title: `Evidence for ${subject}: ${spaced(name)}` }, pill(row[name])) : pill(row[name]));
  };
  const table = h("table.properties",
    h("tr", h("td"), columns.map(([subject]) => h("th", { scope: "col" }, subject))),
    names.map((name) => h("tr", h("th", { scope: "row" }, spaced(name)), columns.map(cell(name)))));
  return names.length > 0 && section("Properties", h(".card.wide", table), details);
}

const fold = (open, summary, lines) => h("details", { open }, h("summary", summary), lines.length > 0 && words(lines));

function findings(report) {
  const { diagnosis, task, formulas, evidence } = report;
  const advice = ([agent, text]) => h("tr", h("td", h("b", agent)), h("td", prose(text)));
  const formula = ({ formula: text, agent, holds, read_as, words: lines }) =>
    fold(holds === false, [pill(holds), " ", h("code", text), agent && ` for ${agent}`], [read_as && `Read as: ${read_as}`, ...lines].filter(Boolean));
  const taskClass = ([name, value]) =>
    fold(false, [pill(value), " ", spaced(name)], evidence.find((each) => spaced(each.property) === spaced(name))?.words ?? []);
  const finding = ({ subject, property, value, words: lines }) => fold(false, [pill(value), ` ${subject}: ${spaced(property)}`], lines);
  const comparisons = evidence.filter((each) => each.property.includes("at least"));
  return [
    Object.keys(diagnosis).length > 0 && section("Diagnosis", h("table.plain", Object.entries(diagnosis).map(advice))),
    formulas.length > 0 && section("Formulas", formulas.map(formula)),
    properties(report),
    Object.keys(task).length > 0 && section("The task", Object.entries(task).map(taskClass)),
    comparisons.length > 0 && h("details", h("summary", "Comparisons between the agents"), comparisons.map(finding)),
  ];
}

const settingsOf = ({ work }) => (work.assess ??= { formula: "" });

export const assess = {
  title: "Assessment",
  call(bench) {
    const settings = settingsOf(bench);
    const { formula, commitment, axioms } = settings;
    return {
      do: "assess",
      task: taskOf(bench, settings),
      formulas: formula.trim() ? [formula] : [],
      commitments: commitment ? [commitment] : [],
      axioms: !!axioms,
    };
  },
  draw(bench) {
    const settings = settingsOf(bench);
    const tasks = bench.outline?.tasks ?? [];
    const start = () => bench.start("assess");
    const formula = h("input", {
      type: "text", "data-key": "formula", value: settings.formula, placeholder: "optional, such as AG EF goal", spellcheck: "false",
      oninput: () => {
        settings.formula = formula.value;
        bench.save();
      },
      onkeydown: ({ key }) => key === "Enter" && start(),
    });
    const subjects = [[null, "as in the file"], ...COMMITMENTS.map((name) => [name, `BDI, ${name}`])];
    const blank = empty("Assess the agents", "Decide what each agent is sure to achieve, and whether to change its controller, its sensors or its effectors. Or check a temporal formula.");
    return [
      h(".controls",
        select("Agents", settings, "commitment", subjects, bench.changed),
        tasks.length > 1 && select("Task", settings, "task", tasks, bench.changed),
        h("label.field.grow", h("span", "Formula"), formula),
        checkbox("BDI axioms", settings, "axioms", bench.changed),
        h("button", { "data-key": "assess", onclick: start }, "Assess")),
      bench.outcome("assess", blank, ({ report }) => report.evidence && report.diagnosis && findings(report)),
    ];
  },
};
