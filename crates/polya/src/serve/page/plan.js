// The views of `solve` and `check`.

import { count, h, sentence, show } from "./dom.js";
import { empty, listed, notice, section, stepper } from "./parts.js";
import { after, state } from "./scene.js";

function steps(list, unit, choose) {
  const isPriced = unit || list.some((step) => step.cost !== 1);
  const row = (step, at) => h("li",
    h(choose ? "button.step" : ".step", { onclick: choose && (() => choose(at + 1)), tabindex: choose && -1 },
      h("span", sentence(step.text)), isPriced && h("small", `${+step.cost.toFixed(6)} ${unit ?? ""}`)),
    step.steps && steps(step.steps, step.steps_cost_unit));
  return h("ol.steps", list.map(row));
}

function film(bench, { report, film: { scene, frames } }) {
  const [stage, list] = [h(".stage"), steps(report.steps, report.cost_unit, (at) => control.go(at))];
  list.dataset.key = "steps";
  const control = stepper("Step", report.steps.length, bench.work.step ?? 0, (at) => {
    show(stage, state(scene, after(scene.cells, frames.slice(0, at + 1)), frames[at]));
    [...list.children].forEach((row, number) => (row.ariaCurrent = number + 1 === at ? "step" : null));
    const row = list.children[Math.max(at - 1, 0)];
    if (row && list.isConnected) list.scrollTop = row.offsetTop - list.clientHeight / 2;
    if (bench.work.step === at) return;
    bench.work.step = at;
    bench.save();
  });
  return [h(".card", stage, control.element), report.steps.length > 0 && list];
}

export const plan = {
  title: "Plan",
  call: ({ work }) => ({ do: "solve", any: !!work.any }),
  arrived: ({ work }) => (work.step = 0),
  draw(bench) {
    const { work } = bench;
    const blank = bench.outline?.needs_agent
      ? empty("No fixed plan suits this world", "It has chance, hidden facts or desires. Run an agent in it, or assess one.")
      : empty("No plan yet", "Press Solve, or Ctrl+Enter, to find the cheapest plan or a proof that there is none.");
    return bench.outcome("plan", blank, (result) => {
      const { report, length, isEnglish } = result;
      const search = report.method && `${count(report.expanded, "state")} expanded by ${report.method}.`;
      return [
        isEnglish && report.space && work.files[1].text !== report.space &&
          notice("warn", "This answers the English. To use your edits, solve from the Space tab."),
        !isEnglish && bench.isEnglish && notice("plain", "This answers the text in the Space tab, and not the English."),
        listed("Start from", report.start),
        result.film ? film(bench, result) : report.steps && steps(report.steps, report.cost_unit),
        length > report.steps?.length && notice("warn", `Only the first ${count(report.steps.length, "step")} are shown.`),
        report.scenario && section("Not a plan, but only because of what is named above", h("ol", report.scenario.map((line) => h("li", line)))),
        search && h("small", search),
      ];
    });
  },
};

export const check = {
  title: "Check",
  call: () => ({ do: "check" }),
  draw(bench) {
    const run = h("button", { "data-key": "run", onclick: () => bench.start("check") }, "Run the check");
    const blank = empty("Check the space", "This runs its `expect` tests, looks for an error in every state that can be reached, and probes for signs of a wrong formulation.", run);
    const test = ({ problem, text, passed }) => h("tr",
      h("td", h(`span.pill.${{ true: "good", false: "bad", null: "warn" }[passed]}`, { true: "passed", false: "failed", null: "unknown" }[passed])),
      h("td", problem), h("td", h("code", text)));
    return bench.outcome("check", blank, ({ report }) => [
      report.diagnostics?.filter((each) => each.severity !== "error").map((each) => h("pre.diagnostic", each.rendered)),
      report.tests && section("Tests", h("table.plain", report.tests.map(test))),
      listed("Evidence", report.evidence),
    ]);
  },
};
