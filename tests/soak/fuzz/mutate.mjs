// Small changes to valid input: to a JSON document's tree, to a text's lines and words, or to bytes.

const NUMBERS = `0 -0 -1 1.0 0.1 1e2 1e999 -1e999 1e-999 1e9223372036854775807 2147483648 4294967296 9007199254740993
  9223372036854775807 -9223372036854775808 9223372036854775808 18446744073709551615 18446744073709551616`.split(/\s+/);

export const TEXTS = [
  ...["", " ", "\0", "\n", "\r\n", "'", '"', "\\", "%", "*", ".", "a.", "$", "$$", "#", "../x", "__proto__"],
  ...["é", "İ", "ß", "e\u0301", "語", "😀", "\u202e", "\ufeff", "\u00a0", "é".repeat(301), `x${"語".repeat(700)}`],
  ...["'; DROP TABLE orders; --", "0000-00-00", "9999-12-31T23:59:60Z", "2026-02-30", "2026-01-01T00:00:00+99:99"],
];

const ODD_JSON = [
  ...NUMBERS,
  ...TEXTS.map((text) => JSON.stringify(text)),
  ...["null", "true", "false", "[]", "{}", "[null]", "[[]]", '{"":{}}', '"\\ud800"', "9".repeat(400)],
  "[".repeat(200) + "]".repeat(200),
];

const MARKS = [..."{}[]()\"',:;=#&*!|>-+?%@\\/. \t\r\n\0", "\r\n", "//", "/*", "*/", "---\n", '"""', "\\u", ...TEXTS];

/** A tree in which a key can be repeated, and a leaf is any text. */
function grow(value) {
  if (value === null || typeof value !== "object") return { text: JSON.stringify(value) };
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return { isList: Array.isArray(value), children: entries.map(([key, child]) => ({ key, ...grow(child) })) };
}

function written({ text, isList, children }) {
  if (text !== undefined) return text;
  if (isList) return `[${children.map(written)}]`;
  return `{${children.map((child) => `${JSON.stringify(child.key)}:${written(child)}`)}}`;
}

const branches = (node) => (node.text === undefined ? [node, ...node.children.flatMap(branches)] : []);

/** Well-formed JSON text, a step or two from `value`. `words` are keys and strings that mean something to its reader. */
export function mutateJson(random, value, words = []) {
  const root = grow(value);
  const places = () => branches(root).flatMap(({ children }) => children.map((node) => ({ node, children })));
  for (let steps = random.oneIn(3) ? 2 : 1; steps > 0 && places().length > 0; steps--) {
    const { node, children } = random.pick(places());
    const other = random.pick(places()).node;
    const word = random.pick([other.key, ...words]);
    const become = (text) => (node.text = text);
    random.pick([
      () => become(random.pick(ODD_JSON)),
      () => become(random.pick(ODD_JSON)),
      () => become(JSON.stringify(word)),
      () => become(written(other)),
      () => become(`[${written(node)}]`),
      () => become(`{${JSON.stringify(word)}:${written(node)}}`),
      () => become(written(node).replace(/"$/, () => JSON.stringify(random.pick(TEXTS)).slice(1))),
      () => (node.key = random.pick([word, word, node.key.toUpperCase(), random.pick(TEXTS)])),
      () => children.splice(children.indexOf(node), 1),
      () => children.push({ key: random.pick([node.key, word]), text: written(other) }),
      () => children.reverse(),
    ])();
  }
  return written(root);
}

export function mutateBytes(random, input, words = []) {
  const bytes = Buffer.from(input);
  const at = random.below(bytes.length + 1);
  const end = at + 1 + random.below(12);
  const put = (middle, from = at) => Buffer.concat([bytes.subarray(0, at), Buffer.from(middle), bytes.subarray(from)]);
  return random.pick([
    () => put([bytes[at] ^ (1 << random.below(8))], at + 1),
    () => put([random.pick([0, 0x7f, 0x80, 0xc3, 0xff])], at + 1),
    () => put(random.pick(MARKS)),
    () => put(random.pick([...words, ...NUMBERS])),
    () => put(bytes.subarray(at, end)),
    () => put("", end),
    () => put("", bytes.length),
  ])();
}

/** Bytes a step or two from a text that is made of lines. `words` are pieces of its language. */
export function mutateText(random, input, words = []) {
  let text = Buffer.from(input).toString("latin1");
  const odd = (choices) => Buffer.from(random.pick(choices)).toString("latin1");
  const swap = (pattern, choices) => {
    const found = random.pick([...text.matchAll(pattern)]);
    return found ? text.slice(0, found.index) + odd(choices) + text.slice(found.index + found[0].length) : text;
  };
  for (let steps = random.oneIn(3) ? 2 : 1; steps > 0; steps--) {
    const lines = text.split(/(?<=\n)/);
    const at = random.below(lines.length);
    text = random.pick([
      () => lines.toSpliced(at, 1).join(""),
      () => lines.toSpliced(at, 0, random.pick(lines)).join(""),
      () => lines.toSpliced(at, 0, odd([...words, "\n", " ", "\t"])).join(""),
      () => text.replace(/\r?\n/g, () => odd(["\n", "\r\n"])),
      () => text.trimEnd(),
      () => swap(/\d+/g, NUMBERS),
      () => swap(/[\w$.]+/g, [...words, ...(text.match(/[\w$.]+/g) ?? TEXTS)]),
      () => swap(/\w+/g, TEXTS),
      () => swap(/\s+|$/g, [...words, "", " ", "\n", "\n\n", "\t"]),
      () => mutateBytes(random, Buffer.from(text, "latin1"), words).toString("latin1"),
    ])();
  }
  return Buffer.from(text, "latin1");
}

/** The bytes of a JSON message, with its tree changed or else its spelling. */
export function mutateMessage(random, value, words) {
  if (random.oneIn(3)) return mutateBytes(random, JSON.stringify(value), words);
  return Buffer.from(mutateJson(random, value, words));
}

export const onOneLine = (bytes) => Buffer.from(bytes.filter((byte) => byte !== 0x0a));
