// An agent's run in its simulated world: beliefs, desires and intentions, tick by tick.

import { h, prose, show } from "./dom.js";
import { empty, section, select, stepper } from "./parts.js";
import { after, state } from "./scene.js";

export const COMMITMENTS = ["single-minded", "open-minded", "blind"];
const MOST_ROWS = 24;

/** One line of the timeline. `kindAt` gives each tick's kind, if it has one, and equal neighbours join. */
function lane(label, length, kindAt, joins = true) {
  const bars = [];
  for (let at = 0; at < length; at++) {
    const [kind, last] = [kindAt(at), bars.at(-1)];
    if (joins && kind && last?.kind === kind && last.end === at) last.end++;
    else if (kind) bars.push({ kind, start: at, end: at + 1 });
  }
  const bar = ({ kind, start, end }) => h(`i.${kind}`, {
    title: `${kind}, from tick ${start}`,
    style: { left: `${100 * start / length}%`, width: `${100 * (end - start) / length}%` },
  });
  return [h("span.key", { title: label }, label), h(".lane", bars.map(bar))];
}

function timeline({ ticks, report }, choose) {
  const { length } = ticks;
  const when = (kind) => new Set(report.trace.filter((entry) => entry.kind === kind).map((entry) => entry.time));
  const [acts, events, news] = ["do", "event", "believe"].map(when);
  const names = [...new Set(ticks.flatMap((tick) => [...tick.desires, ...tick.intentions]))];
  const attitude = (name) => (at) => (ticks[at].intentions.includes(name) ? "intended" : ticks[at].desires.includes(name) && "desired");
  const belief = (at) => (ticks[at].believed.length > 0 ? "mistaken" : news.has(at) && "revised");
  const onclick = ({ target, clientX }) => {
    const box = target.closest(".lane")?.getBoundingClientRect();
    if (box) choose(Math.floor(length * (clientX - box.left) / box.width));
  };
  const hasMind = ticks[0].believed !== null;
  const key = (kind, label) => h(`span.legend.${kind}`, label);
  return h(".timeline", { onclick, style: { "--ticks": length } },
    h(".lanes",
      lane("Events", length, (at) => events.has(at) && "happened", false),
      hasMind && lane("Beliefs", length, belief, false),
      names.slice(0, MOST_ROWS).map((name) => lane(name, length, attitude(name))),
      lane("Actions", length, (at) => acts.has(at) && "acted", false)),
    hasMind && h(".row", key("desired", "Desired"), key("intended", "Intended"), key("revised", "Belief revised"), key("mistaken", "Belief mistaken"),
      names.length > MOST_ROWS && h("small", `${names.length - MOST_ROWS} more desires are not drawn.`)));
}

function moment({ scene, ticks, report }, at) {
  const { frame, believed, desires, intentions } = ticks[at];
  const world = after(scene.cells, ticks.slice(0, at + 1).map((tick) => tick.frame));
  const card = (title, ...drawing) => section(title, h(".card", h(".stage", drawing)));
  const names = (list, is) => h(".chips", list.map((name) => h("span.chip", { is }, name)), list.length === 0 && h("small", "None"));
  const entries = report.trace.filter((entry) => entry.time === at);
  const entry = ({ kind, subject, text }) =>
    h("tr", h("td", h("span.pill", kind)), h("td", subject && h("code", subject), " ", prose(text)));
  return [
    believed && h(".columns", section("Desires", names(desires, {})), section("Intentions", names(intentions, { on: true }))),
    believed?.length > 0
      ? h(".columns", card("The world", state(scene, world, frame)), card("Beliefs, with mistakes marked", state(scene, after(world, [believed]), believed)))
      : card(believed ? "Beliefs, which match the world" : "The world", state(scene, world, frame)),
    entries.length > 0 && section(`At tick ${at}`, h("table.plain.trace", entries.map(entry))),
  ];
}

function run(bench, result) {
  const [details, lanes] = [h(".stack"), timeline(result, (at) => control.go(at))];
  const control = stepper("Tick", result.ticks.length - 1, bench.work.tick ?? 0, (at) => {
    lanes.style.setProperty("--tick", at);
    show(details, moment(result, at));
    bench.work.tick = at;
  });
  const { value, reward } = result.report;
  const scores = [value !== null && `Value earned: ${value}.`, reward !== null && `Reward: ${reward}.`].filter(Boolean);
  return [h(".card", lanes, control.element), details, scores.length > 0 && h("small", scores.join(" "))];
}

const settingsOf = ({ work }) => (work.act ??= { seed: 1, steps: 40 });

/** The task to judge by: the one chosen if the text still has it, or else its first. */
export const taskOf = ({ outline }, { task }) => (outline?.tasks.includes(task) ? task : outline?.tasks[0]);

export const agent = {
  title: "Agent",
  call(bench) {
    const settings = settingsOf(bench);
    const { seed, steps, commitment } = settings;
    const who = bench.outline?.agents.includes(settings.agent) ? { agent: settings.agent } : { commitment };
    return { do: "act", seed, steps, task: taskOf(bench, settings), ...who };
  },
  arrived: ({ work }) => (work.tick = 0),
  draw(bench) {
    const settings = settingsOf(bench);
    const { agents = [], tasks = [] } = bench.outline ?? {};
    const number = (label, key, min, max) => h("label.field", h("span", label), h("input", {
      type: "number", min, max, value: settings[key], "data-key": key,
      oninput: ({ target }) => {
        settings[key] = Math.max(min, Math.min(Math.floor(target.value), max));
        bench.save();
      },
    }));
    const blank = empty("Watch an agent", "polya’s agent carries this problem out in a simulated world. You see what it believes, desires and intends at each tick, and why.");
    return [
      h(".controls",
        agents.length > 0 && select("Agent", settings, "agent", [[null, "polya’s BDI agent"], ...agents], bench.changed),
        !agents.includes(settings.agent) && select("Commitment", settings, "commitment", [[null, "default"], ...COMMITMENTS], bench.changed),
        tasks.length > 1 && select("Task", settings, "task", tasks, bench.changed),
        number("Seed", "seed", 0, 1e9), number("Ticks", "steps", 1, 1000),
        h("button", { "data-key": "act", onclick: () => bench.start("agent") }, "Run the agent")),
      bench.outcome("agent", blank, (result) => result.ticks?.length > 0 && run(bench, result)),
    ];
  },
};
