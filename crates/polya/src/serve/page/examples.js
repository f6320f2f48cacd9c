// The first screen's examples. Their files are in `examples/`.

const example = (kind, title, about, names, more) => ({ kind, title, about, names, more });

export const EXAMPLES = [
  example("English", "Two jugs", "Measure 6 litres with jugs of 4 and 9.", ["jugs.txt"]),
  example("English", "River crossing", "A wolf, a goat, a cabbage and a small boat.", ["river.txt"]),
  example("English", "Tower of Hanoi", "Three discs, and a graph that fits the page.", ["hanoi.txt"]),
  example("Space", "Server patching", "Move the services so that each host can restart.", ["patching.space"]),
  example("PDDL", "Parcel van", "A domain and a problem, as planners take them.", ["van-domain.pddl", "van-problem.pddl"]),
  example("Agent", "Greenhouse robot", "Beliefs, desires and intentions as beds dry out.", ["greenhouse.space"], { view: "agent" }),
  example("Conversation", "Blocks on a table", "Tell a robot arm what to do, and ask it why.", ["worlds/shrdlu.space"], { view: "talk", starts: false }),
  example("Assessment", "Parcel sorter", "Which robot is sure to win, and what the others lack.", ["sorter.space"], { view: "assess" }),
];
