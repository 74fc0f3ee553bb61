// Colours a command for reading. It decides nothing: the verdict comes from the engine's parser.
// Joined together, the pieces are always exactly the text that was given.

export type Kind = "plain" | "program" | "flag" | "string" | "variable" | "operator" | "comment";

export interface Piece {
  text: string;
  kind: Kind;
  /** Offset in UTF-16 code units. */
  start: number;
}

/** Words after which a program's name follows. */
const LEADERS = new Set(
  "! do doas elif else env exec if nice nohup sudo then time until watch while xargs { -exec -execdir".split(
    " ",
  ),
);

const PATTERNS = [
  ["space", /\s+/y],
  ["separator", /\|\||&&|\|&?|;;?|&(?!>)|[$<>]?\(|`/y],
  ["operator", /[\d&]?(?:>>|>\||<<<|<<-?|>|<)(?:&[\d-])?|\)/y],
  ["string", /\$?'[^']*'?|"(?:\\[^]|[^"\\])*"?/y],
  ["variable", /\$(?:\{[^}]*\}?|env:\w+|\w+|[?!#*@$-])/y],
  ["word", /(?:\\[^]?|[^\s|&;<>()`'"$\\])+|[^]/y],
] as const;

function scan(command: string, start: number) {
  for (const [shape, pattern] of PATTERNS) {
    pattern.lastIndex = start;
    const text = pattern.exec(command)?.[0];
    if (text) return { shape, text };
  }
  return { shape: "word", text: command.slice(start) } as const;
}

export function highlight(command: string): Piece[] {
  const pieces: Piece[] = [];
  let wantsProgram = true;
  let startsWord = true;
  for (let start = 0; start < command.length;) {
    const scanned = scan(command, start);
    const { shape } = scanned;
    let { text } = scanned;
    let kind: Kind = "plain";
    if (shape === "space") {
      wantsProgram ||= text.includes("\n");
    } else if (shape === "separator") {
      kind = "operator";
      wantsProgram = true;
    } else if (shape !== "word") {
      kind = shape;
    } else if (startsWord && text.startsWith("#")) {
      const end = command.indexOf("\n", start);
      text = command.slice(start, end < 0 ? undefined : end);
      kind = "comment";
    } else if (startsWord) {
      if (/^--?[A-Za-z\d]/.test(text)) kind = "flag";
      else if (wantsProgram) kind = /^\w+=/.test(text) ? "variable" : "program";
      wantsProgram = LEADERS.has(text) || (wantsProgram && kind !== "program");
    }
    startsWord = shape === "space" || shape === "separator" || shape === "operator";
    pieces.push({ text, kind, start });
    start += text.length;
  }
  return pieces;
}

/** Cuts pieces at the given offsets, so that a marked range covers whole pieces. */
export function cutAt(pieces: Piece[], offsets: number[]): Piece[] {
  const sorted = [...new Set(offsets)].sort((a, b) => a - b);
  return pieces.flatMap(({ text, kind, start }) => {
    const starts = [start, ...sorted.filter((offset) => offset > start && offset < start + text.length)];
    return starts.map((from, index) => {
      const to = starts[index + 1] ?? start + text.length;
      return { text: text.slice(from - start, to - start), kind, start: from };
    });
  });
}
