// Playing by hand. The server judges every move, with the interpreter that judges plans.

import { count, h, prose, sentence } from "./dom.js";
import { empty, notice, section, select, verdict } from "./parts.js";
import { after, state } from "./scene.js";

const NO_WORLDS = ["This world is not for playing by hand", "It has chance, hidden facts or desires. Run an agent in it instead."];

/** The game of the present text. Moves are known by position, so they mean nothing in another. */
function gameOf(bench) {
  const key = JSON.stringify(bench.source());
  if (bench.work.game?.key !== key) bench.work.game = { key, start: 0, moves: [], filter: "" };
  return bench.work.game;
}

export const play = {
  title: "Play",
  draw(bench) {
    if (bench.outline?.needs_agent) return empty(...NO_WORLDS);
    const game = gameOf(bench);
    const position = bench.ask({ do: "play", game: { start: game.start, moves: game.moves, filter: game.filter } });
    if (!position) return null;
    const { report, scene, frame, history, refusal, unmet, legal, illegal, starts } = position;
    // A refused move stays at the end of the game until the next is tried.
    const keep = (length, ...more) => {
      if (position.isOld) return;
      game.moves = [...game.moves.slice(0, Math.max(length, 0)), ...more];
      bench.changed();
    };
    const restart = h("button", { "data-key": "restart", onclick: () => keep(0) }, "Start again");
    if (!scene) return [verdict(report), game.moves.length > 0 && h(".row", restart)];

    const moves = (list) => h(".moves",
      list.moves.map(({ at, text }, place) =>
        h("button", { "data-key": `${list === legal} ${place}`, onclick: () => keep(history.length, at) }, sentence(text))),
      list.count > list.moves.length && h("small", `and ${list.count - list.moves.length} more; filter to see them`),
      list.count === 0 && h("small", "None"));
    const filter = ({ target }) => {
      game.filter = target.value;
      bench.changed();
    };
    return [
      h(".card", h(".stage", state(scene, after(scene.cells, [frame]), frame)), h(".stepper",
        h("button", { "data-key": "undo", "aria-disabled": history.length === 0, onclick: () => keep(history.length - 1) }, "Undo"),
        restart,
        starts.length > 1 && select("Start", game, "start", starts.map((label, at) => [at, label]), () => keep(0)),
        h("span.position", `${count(history.length, "move")}, costing ${position.cost}`))),
      refusal ? notice("bad", h("b", "Not allowed: "), prose(refusal.message), ".")
        : position.is_won ? notice("good", h("b", "The goal is reached"), ` in ${count(history.length, "move")}.`)
        : notice("plain", "Still to meet: ", prose(unmet ?? "")),
      (game.filter || legal.count + illegal.count > 24) &&
        h("input", { type: "text", "data-key": "filter", placeholder: "Filter the moves", "aria-label": "Filter the moves", value: game.filter, oninput: filter }),
      h(".legal", section("Legal moves", moves(legal))),
      illegal.count > 0 && h(".illegal", section("Illegal moves: try one to see why", moves(illegal))),
      history.length > 0 && section("So far", h("ol.steps", history.map((text) => h("li", h(".step", sentence(text)))))),
    ];
  },
};
