// How the English was read: the analysis node by node, its question, and where each sentence went.

import { h, prose } from "./dom.js";
import { coloured } from "./editor.js";
import { listed, notice, section } from "./parts.js";
import { answer } from "./server.js";

/** What the analysis asks at each node. `docs/analyst.md` has them in full. */
const NODES = {
  reuse: "Is there a space for this already?",
  knowns: "What is known, and what is sought?",
  states: "The start, the goal and what is forbidden",
  notation: "Types, givens and state",
  operators: "Writing the space",
  constraints: "Enforcing the rules about paths",
  revise: "Mending what was found",
  control: "Advice for the search",
  method: "Choosing a method",
  trace: "Holding each sentence against the space",
  walk: "Holding the plan against the text",
  core: "Reviewing why there is no plan",
  tests: "Writing tests, without seeing the rules",
  arbiter: "Settling a disagreement",
  alternative: "Trying the other reading",
  reading: "An independent reading",
};

function analysis(nodes, isLive) {
  const row = (name, at) => h("li", { is: { now: isLive && at === nodes.length - 1 } },
    h("code", name), h("span", NODES[name] ?? (name.endsWith("-repair") ? "Repairing the reply" : "")));
  return nodes.length > 0 && section("Analysis", h("ol.nodes", nodes.map(row)));
}

function question({ id, question: { text, answers } }) {
  const choice = (label, at) => h("button", { "data-key": `answer ${at}`, onclick: () => answer(id, at) }, label);
  return notice("question", h("b", "A question"), h("p", prose(text)), answers.map(choice), choice("Leave it open, as a doubt", null));
}

function links(bench, trace) {
  const lines = bench.work.files[1].text.split("\n").map((line) => line.trim());
  const clause = (text) => {
    const exact = lines.indexOf(text.trim());
    const line = 1 + (exact >= 0 ? exact : lines.findIndex((each) => !each.startsWith("#") && each.includes(text.trim())));
    const onclick = () => bench.pane.reveal(1, line > 0 && { line });
    return h("button.clause", { onclick, title: "Show in the space" }, coloured("space", text));
  };
  const link = ({ sentence, clauses, irrelevant }) => h("li", { is: { unlinked: clauses.length === 0 } },
    h("p", sentence),
    h("div", clauses.map(clause), clauses.length === 0 && h("small", irrelevant ? `Not used: ${irrelevant}` : "Not linked to any clause")));
  return trace?.length > 0 && section("Where each sentence went", h("ul.links", trace.map(link)));
}

export function reading(bench) {
  if (bench.work.jobs.plan?.isEnglish) {
    const job = bench.live.plan;
    return job && [job.question && question(job), analysis(job.nodes, true)];
  }
  const result = bench.results.reading;
  if (!result) return null;
  const { understood, evidence, trace } = result.report;
  return h(".stack", { is: { faded: bench.isStale(result) } },
    listed("Understood", understood), links(bench, trace), listed("Evidence", evidence), analysis(result.nodes, false));
}
