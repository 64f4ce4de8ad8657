// Times adding, searching and reading a folder of generated pages.
// Alone: node tests/bench/documents.mjs [PAGES]

import assert from "node:assert/strict";
import { appendFileSync, statSync } from "node:fs";
import { Library } from "../support/documents.mjs";
import { interleaved, peakMiB, seededRandom, timed } from "./median.mjs";

const VOCABULARY = 50_000;
const ROUNDS = 200;
/** The commonest words of the pages, as they are of English. */
const LITTLE_WORDS = "the of and to a in is that for it as with be on by at this are or from we do can how what".split(
  " ",
);
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((first) => [..."aeiou"].map((second) => first + second));

const random = seededRandom();
const between = (least, most) => least + Math.floor(random() * (most - least));
const times = (count, make) => Array.from({ length: count }, make);

/** Rarer words are longer. */
function wordAt(rank) {
  const spelled = (number) => (number ? spelled(Math.floor(number / 70)) + SYLLABLES[number % 70] : "");
  return LITTLE_WORDS[rank] ?? `${spelled(rank)}${"nrkm"[rank % 4]}`;
}

const WORDS = times(VOCABULARY, (_, rank) => wordAt(rank));
/** By Zipf's law: a word's frequency is inversely proportional to its rank. */
const zipf = (least = 0) => WORDS[Math.floor((least + 1) * (VOCABULARY / (least + 1)) ** random()) - 1];
const topic = () => zipf(LITTLE_WORDS.length);
const sentence = () => `${times(between(6, 24), () => zipf()).join(" ")}.`;

/** From 1 to 20 KB, and more often short. */
function page() {
  let text = `# ${times(3, topic).join(" ")}\n`;
  for (const size = 1000 * 20 ** random(); text.length < size;) {
    if (random() < 0.25) text += `\n## ${times(2, topic).join(" ")}\n`;
    text += `\n${times(between(2, 7), sentence).join(" ")}\n`;
  }
  return text.slice(0, 20_000);
}

const QUERIES = {
  "a rare word": () => WORDS[between(10_000, VOCABULARY)],
  "a middling word": () => WORDS[between(500, 2000)],
  "a common word": () => WORDS[between(LITTLE_WORDS.length, 100)],
  "three words": () => times(3, topic).join(" "),
  "a whole question": () => `How do we ${topic()} the ${topic()} ${topic()} for a ${topic()} with ${topic()}?`,
};

const pathOf = (number) => `notes/part-${number % 100}/page-${number}.md`;
const mebibytes = (paths) => Math.round(paths.reduce((sum, path) => sum + statSync(path).size, 0) / 2 ** 20);

/** Asks until the new word is found, since a watched folder's news takes a moment. */
async function findChange(library, reader, number, word) {
  appendFileSync(`${library.home}/${pathOf(number)}`, `\n${word}\n`);
  const deadline = Date.now() + 60_000;
  while ((await reader.search(word, 5)).length === 0) assert.ok(Date.now() < deadline, "the change was not seen");
}

export async function timeDocuments(count = 10_000) {
  const library = new Library();
  try {
    const once = { "pages, MiB": mebibytes(times(count, (_, number) => library.save(pathOf(number), page()))) };
    once["add, ms"] = await timed(() => assert.equal(library.json("source add documents notes").pages, count));
    once["index, MiB"] = mebibytes(library.indexes());
    const reader = await library.reader();
    const search = (query) => () => reader.answer("docs_search", { query: query() });
    once["first search after a start, ms"] = await timed(search(QUERIES["a middling word"]));
    once["second search, ms"] = await timed(search(QUERIES["a middling word"]));

    const searches = Object.entries(QUERIES).map(([name, query]) => [`search for ${name}`, search(query)]);
    const reads = {
      docs_page: () => reader.text(pathOf(between(0, count))),
      docs_pages: () => reader.answer("docs_pages", {}),
      "docs_pages, filtered": () => reader.slugs(`page-${between(0, count)}.`),
    };
    const change = (round) => findChange(library, reader, between(0, count), `novelty${round}x`);
    const repeated = {
      ...(await interleaved(Object.fromEntries(searches), ROUNDS)),
      ...(await interleaved(reads, ROUNDS / 4)),
      ...(await interleaved({ "search after one file changed": change }, ROUNDS / 10)),
    };
    once["server's peak, MiB"] = peakMiB(reader.wire.pid);
    return [once, repeated];
  } finally {
    await library.close();
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const table of await timeDocuments(Number(process.argv[2]) || undefined)) console.table(table);
}
