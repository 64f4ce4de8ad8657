const LIST = new Intl.ListFormat("en-GB");
/** About what fits in a value's box. */
const MOST_LINES = 10;
const MOST_CHARACTERS = 400;

/** "1 tool", "2,000 tools" */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "Files, Notes and Shop" */
export function listed(items: string[]): string {
  return LIST.format(items);
}

/** Scroll bars hide themselves, so a value that has more to it says so. */
export function sizeIfLong(value: string): string | null {
  const lines = value.split("\n").length;
  if (lines > MOST_LINES) return counted(lines, "line");
  return value.length > MOST_CHARACTERS ? counted(value.length, "character") : null;
}

/** An address without its scheme. */
export function hostOf(address: string): string {
  return address.replace(/^https?:\/\/|\/$/g, "");
}
