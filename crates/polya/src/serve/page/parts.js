// What several views share.

import { h, icon, iconButton, prose, show } from "./dom.js";

const TONES = { solved: "good", ok: "good", unsolvable: "bad", failed: "bad", error: "bad", limit: "warn", declined: "warn" };

export const notice = (tone, ...content) => h(`.notice.${tone}`, { role: "status" }, content);

export const empty = (title, text, ...more) => h(".empty", h("h2", title), h("p", prose(text)), more);

export const section = (title, ...content) => h("section", h("h3", title), content);

export const bullets = (lines) => h("ul.bullets", lines.map((line) => h("li", prose(line))));

export const listed = (title, lines) => lines?.length > 0 && section(title, bullets(lines));

export const doubts = (lines) =>
  lines?.length > 0 && h(".notice.warn.doubts", h("b", lines.length === 1 ? "A doubt" : "Doubts"), bullets(lines));

/** How a call ended. An answer with doubts is never shown in green. */
export function verdict(report) {
  const tone = TONES[report.status];
  const reasons = report.doubts ?? report.warnings ?? [];
  const errors = (report.diagnostics ?? []).filter((each) => each.severity === "error");
  const repeats = report.status === "error" && errors.some((each) => report.message.includes(each.message));
  return [
    notice(tone === "good" && reasons.length > 0 ? "warn" : tone, prose(repeats ? "There is an error to mend first." : report.message)),
    doubts(reasons),
    errors.slice(0, 5).map((each) => h("pre.diagnostic", each.rendered)),
  ];
}

export function progressText({ stage, progress, seconds, question }) {
  if (stage !== "running") return "Waiting for its turn";
  if (question) return "Waiting for your answer";
  const { phase = "starting", done, total, unit } = progress ?? {};
  const amount = done > 0 && `${done.toLocaleString("en")}${total ? ` of ${total.toLocaleString("en")}` : ""} ${unit}`;
  return [phase[0].toUpperCase() + phase.slice(1), amount, `${Math.floor(seconds)} s`].filter(Boolean).join(" · ");
}

/** A labelled control that keeps its value in `settings[key]`. Choices are names, or `[value, label]`. */
export function select(label, settings, key, choices, onchange) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (!pairs.some(([value]) => value === settings[key])) settings[key] = pairs[0][0];
  const control = h("select", {
    "data-key": key,
    "aria-label": label,
    onchange: () => {
      settings[key] = pairs[control.selectedIndex][0];
      onchange();
    },
  }, pairs.map(([value, text]) => h("option", { selected: value === settings[key] }, text)));
  return h("label.field", h("span", label), control);
}

export function checkbox(label, settings, key, onchange) {
  const change = ({ target }) => {
    settings[key] = target.checked;
    onchange();
  };
  return h("label.check", h("input", { type: "checkbox", "data-key": key, checked: !!settings[key], onchange: change }), label);
}

/** One stop for Tab, and the arrow keys within. */
export function tabs(label, names, chosen, choose) {
  const move = (event) => {
    const to = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    buttons.at(to % names.length).focus();
    choose((to + names.length) % names.length);
  };
  const buttons = names.map((name, at) => h("button", {
    role: "tab",
    "aria-selected": at === chosen,
    tabindex: at === chosen ? 0 : -1,
    "data-key": `${label} ${at}`,
    onclick: () => choose(at),
  }, name));
  return h(".tabs", { role: "tablist", "aria-label": label, onkeydown: move }, buttons);
}

/** Moves through positions 0 to `last`, and calls `onMove` with each, the first included. */
export function stepper(noun, last, first, onMove) {
  let at, timer;
  const label = h("span.position");
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": noun, "data-key": "slider", oninput: () => go(+slider.value) });
  const move = (to) => {
    slider.value = at = Math.max(0, Math.min(to, last));
    label.textContent = `${noun} ${at} of ${last}`;
    onMove(at);
  };
  const go = (to) => {
    timer = clearInterval(timer);
    show(player, icon("play"));
    move(to);
  };
  const player = iconButton("play", "Play or pause", () => {
    if (timer) return go(at);
    move(at === last ? 0 : at + 1);
    show(player, icon("pause"));
    timer = setInterval(() => (!player.isConnected ? clearInterval(timer) : at < last ? move(at + 1) : go(at)), 700);
  });
  const element = h(".stepper",
    iconButton("first", "First", () => go(0)), iconButton("back", "Back", () => go(at - 1)), player,
    iconButton("next", "Next", () => go(at + 1)), iconButton("last", "Last", () => go(last)), slider, label);
  move(first);
  return { element, go };
}
