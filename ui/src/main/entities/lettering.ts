// SVG neither wraps nor measures its text before drawing it, so that is done here.

const MOST_LINES = 3;
const GRAPHEMES = new Intl.Segmenter();
const context = document.createElement("canvas").getContext("2d");

export interface Lettering {
  lines: string[];
  width: number;
}

/** `font` is a weight and a size, such as "600 13px". A word is split only if it is wider than a line. */
export function letter(text: string, font: string, widest: number): Lettering {
  if (context) context.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (line: string): number => context?.measureText(line).width ?? line.length * 8;
  const pieces = text
    .split(/(?<=[ -])/)
    .flatMap((word) => (widthOf(word) > widest ? [...GRAPHEMES.segment(word)].map(({ segment }) => segment) : word));

  const wrapped: string[] = [];
  for (const piece of pieces) {
    const last = wrapped.at(-1);
    if (last !== undefined && widthOf((last + piece).trim()) <= widest) wrapped[wrapped.length - 1] += piece;
    else wrapped.push(piece);
  }
  const lines = wrapped.slice(0, MOST_LINES).map((line) => line.trim());
  if (wrapped.length > MOST_LINES) lines[MOST_LINES - 1] += "…";
  return { lines, width: Math.ceil(Math.max(0, ...lines.map(widthOf))) };
}
