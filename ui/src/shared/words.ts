const LIST = new Intl.ListFormat("en-GB");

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
