// The state graph, in columns by distance from the start.

import { count, h, sentence, show, svg } from "./dom.js";
import { empty, notice, section, verdict } from "./parts.js";
import { after, state } from "./scene.js";

const [WIDTH, MARGIN, RADIUS] = [680, 24, 7];

/** Nodes come in breadth-first order, which already keeps the children of a node together. */
function layout(nodes) {
  const [columns, depths] = [[], []];
  nodes.forEach(({ parent }, at) => (columns[(depths[at] = parent === null ? 0 : depths[parent] + 1)] ??= []).push(at));
  const tallest = Math.max(...columns.map((column) => column.length));
  const across = Math.max((WIDTH - 2 * MARGIN) / Math.max(columns.length - 1, 1), 28);
  const down = Math.min(Math.max(300 / tallest, 18), 110);
  const points = [];
  columns.forEach((column, depth) => column.forEach((at, row) => {
    points[at] = { depth, row, x: MARGIN + depth * across, y: MARGIN + (row + (tallest - column.length) / 2) * down };
  }));
  return { columns, points, width: Math.max(2 * MARGIN + (columns.length - 1) * across, WIDTH), height: 2 * MARGIN + (tallest - 1) * down };
}

/** An edge that would run through other nodes bows out. */
function curve(from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = Math.abs(from.depth - to.depth) === 1 ? 0 : Math.min(0.2, 28 / Math.hypot(dx, dy));
  const [x, y] = [from.x + dx / 2 - dy * bow, from.y + dy / 2 + dx * bow];
  const short = (RADIUS + 3) / Math.hypot(to.x - x, to.y - y);
  return `M${from.x} ${from.y}Q${x} ${y} ${to.x - (to.x - x) * short} ${to.y - (to.y - y) * short}`;
}

/** The edges of the plan in the Plan view, as far as they are drawn, if it is a plan for this text. */
function planned(bench, nodes) {
  const result = bench.results.plan;
  const isCurrent = result?.isEnglish ? result.report.space === bench.work.files[1].text : result && !bench.isStale(result);
  const { plan, start = [] } = (isCurrent && result.report) || {};
  const [edges, bare] = [new Set(), (line) => line.replaceAll('"', "")];
  let node = nodes.find((each) => each.start?.join() === start.join());
  for (const line of plan ?? []) {
    const edge = node?.edges.find((each) => bare(each.line) === bare(line));
    if (!edge) break;
    edges.add(edge);
    node = nodes[edge.to];
  }
  return edges;
}

function picture(bench, { scene, nodes, is_whole, has_errors }) {
  const { columns, points, width, height } = layout(nodes);
  const path = planned(bench, nodes);
  const line = (from, edge, kind) => from !== edge.to &&
    svg(`path.${kind}`, { d: curve(points[from], points[edge.to]), "marker-end": kind === "edge" ? null : `url(#${kind})` });
  const lines = (kind, wanted) => nodes.map((node, at) => node.edges.filter(wanted).map((edge) => line(at, edge, kind)));
  const arrow = (id) => svg(`marker.${id}`, { id, viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 4.5, markerHeight: 4.5, orient: "auto" },
    svg("path", { d: "M0 0L8 4L0 8z" }));
  const circles = nodes.map((node, at) => svg("circle", {
    cx: points[at].x, cy: points[at].y, r: RADIUS,
    is: { start: node.parent === null, goal: node.is_goal, open: node.has_more },
    onclick: () => choose(at),
  }));
  const [outgoing, details] = [svg("g"), h(".stack")];

  function choose(at) {
    const node = nodes[(bench.node = at)];
    circles.forEach((circle, other) => circle.classList.toggle("chosen", other === at));
    show(outgoing, node.edges.map((edge) => line(at, edge, "leaving")));
    const moves = node.edges.filter((edge) => edge.to !== at);
    show(details,
      h(".card", h(".stage", state(scene, after(scene.cells, [node.frame])))),
      section(`Moves from this state, ${count(points[at].depth, "step")} from the start`, h(".moves",
        moves.map((edge, place) => h("button", { "data-key": `edge ${place}`, onclick: () => choose(edge.to) }, sentence(edge.text))),
        node.has_more ? h("small", "Some lead beyond the picture.") : moves.length === 0 && h("small", "None"))));
  }

  function onkeydown(event) {
    const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    const { depth, row } = points[bench.node];
    const column = columns[depth + dx];
    if (!column) return;
    event.preventDefault();
    choose(column[Math.max(0, Math.min(row + dy, column.length - 1))]);
    circles[bench.node].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  choose(bench.node < nodes.length ? bench.node : 0);
  const key = (kind, label) => h(`span.legend.${kind}`, label);
  const goals = nodes.filter((node) => node.is_goal).length;
  return [
    has_errors && notice("bad", "Some moves meet an error, and are left out. The Check view shows where."),
    h(".card",
      h(".graph", { tabindex: 0, role: "application", "data-key": "graph", "aria-label": "State graph. The arrow keys choose a state.", onkeydown },
        svg("svg", { viewBox: `0 0 ${width} ${height}`, style: { "min-width": `${0.8 * width}px` } },
          arrow("planned"), arrow("leaving"), lines("edge", () => true), outgoing, lines("planned", (edge) => path.has(edge)), circles)),
      h(".stepper", key("start", "Start"), key("goal", "Goal"), path.size > 0 && key("planned", "Plan"),
        h("span.position", is_whole
          ? `All ${count(nodes.length, "state")}, with ${count(goals, "goal")}`
          : `The ${count(nodes.length, "state")} nearest the start; there may be more`))),
    details,
  ];
}

export const graph = {
  title: "Graph",
  draw(bench) {
    if (bench.outline?.needs_agent) return empty("This world has no graph of moves", "It has chance, hidden facts or desires. Run an agent in it instead.");
    const answer = bench.ask({ do: "graph" });
    if (!answer || answer.isOld) return h(".running", h("span.spinner"), "Exploring");
    return answer.nodes ? picture(bench, answer) : verdict(answer.report);
  },
};
