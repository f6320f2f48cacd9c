// Highlighting. No token of either language spans lines, so each line is coloured alone.

const words = (list) => new RegExp(`(?:${list.trim().split(/\s+/).join("|")})(?![\\p{L}\\p{N}_-])`, "uy");

/** The notation's keywords are contextual: these count only where a statement begins. */
const OPENERS = words(`space problem test use unit type given state def operator goal illegal avoid prefer estimate
  expect require let cost by together pass chance noise event assume sensor tick duration thinking reward desire
  achieved value deadline task reach keep horizon body senses commands command controller agent mind ignore holds
  words name noun adjective scale attribute preposition verb action group clock draw`);

const GRAMMARS = {
  space: {
    comment: "#",
    rules: [
      ["comment", /#.*/y],
      ["string", /"(?:\\.|[^"\\])*"?/y],
      ["keyword", new RegExp(`(?<=(?:^|[{;])\\s*)${OPENERS.source}(?!\\s*(?:[-+]?=|[[:]))`, "uy")],
      ["keyword", words("and or not if elif else for in is then over when do one\\sof")],
      ["number", words("True False None")],
      ["type", /\p{Lu}[\p{L}\p{N}_]*/uy],
      ["type", words("bool int number quantity")],
      ["call", /[\p{L}_][\p{L}\p{N}_]*(?=\()/uy],
      ["", /[\p{L}_][\p{L}\p{N}_]*/uy],
      ["number", /\d+(?:\.\d+)?/y],
    ],
  },
  pddl: {
    comment: ";",
    rules: [
      ["comment", /;.*/y],
      ["keyword", /:[\w-]+/y],
      ["type", /\?[\w-]+/y],
      ["keyword", words("define domain problem and or not imply exists forall when increase decrease assign minimize")],
      ["call", /(?<=\()[a-z][\w-]*/iy],
      ["", /[a-z][\w-]*/iy],
      ["number", /\d+(?:\.\d+)?/y],
    ],
  },
};

/** A longer line is left plain. */
const LONGEST = 2000;

export const commentMark = (language) => GRAMMARS[language].comment;

/** The line as `{kind, text}` pieces. Plain text has the kind "". */
export function tokens(language, line) {
  if (line.length > LONGEST) return [{ kind: "", text: line }];
  const pieces = [];
  for (let at = 0; at < line.length; ) {
    const found = GRAMMARS[language].rules.find(([, pattern]) => ((pattern.lastIndex = at), pattern.test(line)));
    const [kind, end] = found ? [found[0], found[1].lastIndex] : ["", at + 1];
    if (pieces.at(-1)?.kind === kind) pieces.at(-1).text += line.slice(at, end);
    else pieces.push({ kind, text: line.slice(at, end) });
    at = end;
  }
  return pieces;
}
