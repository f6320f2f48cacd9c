// A conversation with the agent, beside a drawing of its world.

import { h } from "./dom.js";
import { verdict } from "./parts.js";

/** The conversation about the present text. What was said of another may mean nothing in this. */
function talkOf(bench) {
  const key = JSON.stringify(bench.source());
  if (bench.work.talk?.key !== key) bench.work.talk = { key, lines: [], draft: "" };
  return bench.work.talk;
}

export const talk = {
  title: "Talk",
  draw(bench) {
    const own = talkOf(bench);
    const answer = bench.ask({ do: "talk", lines: own.lines });
    if (!answer) return null;
    const { report, picture } = answer;
    const say = (lines) => {
      Object.assign(own, { lines, draft: "" });
      bench.changed();
    };
    const input = h("input.grow", {
      type: "text", "data-key": "say", "aria-label": "Say something", value: own.draft, autocomplete: "off",
      placeholder: "Give an instruction, ask a question, or say “help”",
      oninput: () => (own.draft = input.value),
      onkeydown: (event) => event.key === "Enter" && !event.isComposing && send(),
    });
    const send = () => input.value.trim() && say([...own.lines, input.value]);
    const turn = (line, at) => h("li", h("p.said", line), h("p.reply", report.turns?.[at]?.reply ?? "…"));
    return [
      report.status !== "ok" && verdict(report),
      picture && h(".card.wide", h("pre.picture", picture)),
      h(".turns", h("ol", { "aria-live": "polite" }, own.lines.map(turn))),
      h(".controls", input,
        h("button.primary", { "data-key": "send", onclick: send }, "Say"),
        own.lines.length > 0 && h("button", { "data-key": "restart", onclick: () => say([]) }, "Start again")),
    ];
  },
};
