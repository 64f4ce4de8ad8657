import assert from "node:assert/strict";
import { test } from "node:test";
import { Library } from "../support/documents.mjs";
import { ERAS } from "../support/lender.mjs";

const GARDEN = {
  "beds/quince.md": "# Quince\n\nA hardy tree.\n\n## Pruning\n\nCut in winter.\n\n### Tools\n\nUse sharp loppers.\n",
  "diary.txt": "# Not a heading\n\nSaw a quince at the market, and bought crème fraîche. The winter was sharp.\n",
  "shed.MD": "---\ntitle: The shed\n---\n\n```sh\n# oil the hinges\n```\n\nLoppers hang by the door, sharp side in.\n",
  "photo.png": "quince",
};

for (const era of Object.keys(ERAS)) {
  test(`the official client searches, lists and reads, in the ${era} era`, async (t) => {
    const reader = await (await Library.for(t, GARDEN)).reader({ era });
    assert.deepEqual(await reader.search("pruning tools", 1), [
      {
        slug: "notes/beds/quince.md",
        title: "Quince",
        heading: "Quince › Pruning › Tools",
        text: "Use sharp loppers.",
      },
    ]);
    assert.deepEqual(await reader.answer("docs_pages", { filter: "NOTES/" }), {
      pages: [
        { slug: "notes/beds/quince.md", title: "Quince" },
        { slug: "notes/diary.txt", title: "diary" },
        { slug: "notes/shed.MD", title: "The shed" },
      ],
      total: 3,
      more: false,
    });
    assert.equal(await reader.text("notes/beds/quince"), GARDEN["beds/quince.md"]);
    assert.match(await reader.refusal("docs_page", { slug: "notes/photo.png" }), /^not_found:/);
  });
}

test("the manual is there on a fresh home, and every page of it can be read", async (t) => {
  const reader = await (await Library.bare(t)).reader();
  const { pages } = await reader.answer("docs_pages");
  assert.ok(pages.length >= 10);
  for (const { slug, title } of pages) assert.ok((await reader.text(slug)).startsWith(`# ${title}\n`), slug);
  const { results } = await reader.answer("docs_search", { query: "What is a retired entity's record_id?" });
  assert.deepEqual([results.length, results[0].slug], [5, "keylend/entities.md"]);
});

test("a title counts most, and all of the words come before some", async (t) => {
  const reader = await (await Library.for(t, GARDEN)).reader();
  const [quince, diary, shed] = ["notes/beds/quince.md", "notes/diary.txt", "notes/shed.MD"];
  assert.deepEqual(await reader.found("quince"), [quince, diary]);
  assert.deepEqual(await reader.found("quince market"), [diary, quince]);
  assert.deepEqual(await reader.found('"sharp loppers"'), [quince]);
  for (const query of ["CREME", "markets", "Where is the market?"])
    assert.deepEqual(await reader.found(query), [diary]);
  assert.deepEqual(
    (await reader.search("hinges")).map(({ slug, heading }) => [slug, heading]),
    [[shed, undefined]],
  );
  assert.deepEqual(await reader.search("zeppelin"), []);
});

test("folders take turns, and the manual follows unless it is asked for", async (t) => {
  const files = { "a.md": "A token for the bus.", "b.md": "A token for the tram." };
  const library = await Library.for(t, files);
  library.shelve("more", files);
  const reader = await library.reader();
  const shelves = async (query) =>
    (await reader.answer("docs_search", { query })).results.map(({ slug }) => slug.split("/")[0]);
  assert.deepEqual(await shelves("token"), ["notes", "more", "notes", "more", "keylend"]);
  assert.equal((await shelves("Keylend token"))[0], "keylend");
});

test("the search engine's syntax is only text", async (t) => {
  const reader = await (
    await Library.for(t, { ...GARDEN, "logic.md": "Neither NEAR nor far: title AND body." })
  ).reader();
  for (const query of [
    ...[
      "loppers NOT door",
      "-loppers",
      "^loppers",
      "loppers*",
      "lopp",
      "(loppers",
      '"loppers',
      'loppers" OR "',
      "{body}: loppers",
    ],
    ...[
      "NEAR( loppers door, 1)",
      "loppers\0",
      "loppers'; DROP TABLE pages; --",
      "loppers \u0301",
      "\u0002loppers\u001e",
    ],
  ]) {
    assert.ok((await reader.found(query)).includes("notes/shed.MD"), query);
  }
  assert.deepEqual(await reader.found("title:quince"), []);
  for (const query of ["NEAR", "AND"]) assert.ok((await reader.found(query)).includes("notes/logic.md"), query);
});

test("a bad argument is refused with its name", async (t) => {
  const reader = await (await Library.for(t, GARDEN)).reader();
  for (const [tool, input, cause] of [
    ...[undefined, "", '* "" ?', "long ".repeat(500)].map((query) => ["docs_search", { query }, /query/]),
    ...[0, 51, -1, "5"].map((limit) => ["docs_search", { query: "quince", limit }, /limit/]),
    ["docs_search", { query: "quince", folder: "notes" }, /folder/],
    ...[0, 2].map((part) => ["docs_page", { slug: "notes/diary", part }, /part/]),
  ]) {
    assert.match(await reader.refusal(tool, input), cause);
  }
});

test("Chinese, Japanese, Korean and Thai are found inside a sentence", async (t) => {
  const files = {
    "中文.md": "# 假期\n\n员工每年有十五天带薪年假。",
    "ja.md": "経費の精算はパソコンで月末までに行ってください。",
    "ko.md": "출장비는 다음달에 지급됩니다.",
    "th.md": "พนักงานลาพักร้อนได้ปีละสิบวัน",
  };
  const reader = await (await Library.for(t, files)).reader();
  for (const [query, name] of [
    ["年假", "中文.md"],
    ["我有几天年假？", "中文.md"],
    ["パソコン", "ja.md"],
    ["経費はいつ精算しますか", "ja.md"],
    ["출장비", "ko.md"],
    ["พักร้อน", "th.md"],
  ]) {
    const [best] = await reader.search(query);
    assert.deepEqual([best?.slug, best?.text], [`notes/${name}`, files[name].split("\n").at(-1)], query);
  }
});

test("case makes no difference in any alphabet, nor do Latin accents", async (t) => {
  const files = {
    "el.md": "Η άδεια εγκρίθηκε.",
    "ru.md": "Новая Ёлка.",
    "vi.md": "Nghỉ phép.",
    "mac.md": "cafe\u0301",
  };
  const reader = await (await Library.for(t, { ...files, "tr.md": "İzmir" })).reader();
  const queries = {
    ΆΔΕΙΑ: "el",
    ёлка: "ru",
    nghi: "vi",
    café: "mac",
    cafe: "mac",
    İzmir: "tr",
    izmir: "tr",
  };
  const found = {};
  for (const query of Object.keys(queries)) found[query] = (await reader.found(query))[0]?.slice(6, -3);
  assert.deepEqual(found, queries);
});

test("a BOM, CRLF and UTF-16 read like a clean file, and other encodings say what is wrong", async (t) => {
  const text = "---\ntitle: Crème\n---\n\n## Sauces\n\nWhisk the béarnaise.\n";
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const wide = () => Buffer.from(windows, "utf16le");
  const clean = {
    "a.md": text,
    "b.md": windows,
    "c.md": wide(),
    "d.md": wide().swap16(),
    "e.md": text.replaceAll("\n", "\r"),
  };
  const odd = {
    "latin.md": Buffer.from(text, "latin1"),
    "binary.md": "whisk\0",
    "huge.txt": Buffer.alloc((16 << 20) + 1, "whisk "),
  };
  const library = await Library.for(t, { ...clean, ...odd, "empty.md": "" });
  const reader = await library.reader();
  const passage = (name) => ({
    slug: `notes/${name}`,
    title: "Crème",
    heading: "Sauces",
    text: "Whisk the béarnaise.",
  });
  assert.deepEqual(await reader.search("bearnaise"), Object.keys(clean).map(passage));
  for (const name of Object.keys(clean)) assert.equal(await reader.text(`notes/${name}`), text);

  const problems = library.added.problems.map(({ slug, problem }) => `${slug} ${problem}`);
  assert.match(
    problems.join("\n"),
    /^notes\/binary.md .*left out.*\nnotes\/huge.txt .*16 MiB.*\nnotes\/latin.md .*UTF-8.*$/,
  );
  const latin = await reader.answer("docs_page", { slug: "notes/latin" });
  assert.match(`${latin.text} ${latin.notes}`, /b�arnaise.*UTF-8/s);
  assert.deepEqual([(await reader.found("whisk")).length, await reader.text("notes/empty")], [6, ""]);
});

test("a long page comes in parts that join up, and a passage stays short", async (t) => {
  const paragraphs = Array.from({ length: 2000 }, (_, at) => `Paragraph w${at}x is about nothing in particular.`);
  const files = { "long.md": paragraphs.join("\n\n"), "solid.txt": "語😀".repeat(15_000) };
  const reader = await (await Library.for(t, files)).reader();
  for (const [name, whole] of Object.entries(files)) {
    const parts = [];
    for (const part of [1, 2, 3]) parts.push(await reader.answer("docs_page", { slug: `notes/${name}`, part }));
    assert.ok(parts.every(({ parts, text }) => parts === 3 && Buffer.byteLength(text) <= 40_000));
    assert.equal(parts.map(({ text }) => text).join(""), whole);
  }
  const [{ text }, ...others] = await reader.search("w1777x");
  assert.ok(text.includes(paragraphs[1777]) && text.length < 1500 && others.length === 0);
});

test("pages are listed 200 at a time", async (t) => {
  const names = Array.from({ length: 400 }, (_, at) => `leaf-${1000 + at}.txt`);
  const reader = await (await Library.for(t, Object.fromEntries(names.map((name) => [name, name])))).reader();
  const pages = await Promise.all(
    [0, 200, 999].map((offset) => reader.answer("docs_pages", { filter: "leaf", offset })),
  );
  assert.deepEqual(
    pages.map(({ total, more }) => `${total} ${more}`),
    ["400 true", "400 false", "400 false"],
  );
  assert.deepEqual(
    pages.flatMap((page) => page.pages.map(({ slug }) => slug.slice(6))),
    names,
  );
  assert.deepEqual(await reader.slugs("%"), []);
});

test("every listed slug reads its own file", async (t) => {
  const names = [
    "a.md",
    "a.txt",
    "a.md.md",
    "v1.2.md",
    "with space.md",
    "100%.md",
    "back\\slash.md",
    "dir.md/b.md",
    "й.md",
  ];
  const library = await Library.for(t, Object.fromEntries(names.map((name) => [name, name])));
  const reader = await library.reader();
  assert.equal((await reader.slugs()).length, names.length);
  for (const name of names) assert.equal(await reader.text(`notes/${name}`), name);
  assert.equal(await reader.text("notes/v1.2"), "v1.2.md");
  assert.match(await reader.refusal("docs_page", { slug: "notes/a" }), /^not_found:/);
});

test("a folder called keylend does not take the manual's slugs", async (t) => {
  const library = await Library.bare(t);
  library.shelve("keylend", { "security.md": "Lock the shed." });
  const { pages } = await (await library.reader()).answer("docs_pages", { filter: "security.md" });
  assert.equal(new Set(pages.map(({ slug }) => slug)).size, 2);
});

test("spaces after the dashes of front matter make no difference", async (t) => {
  const reader = await (await Library.for(t, { "a.md": "---  \ntitle: Sauces  \n---  \n\nWhisk.\n" })).reader();
  assert.deepEqual((await reader.answer("docs_pages", { filter: "notes/" })).pages, [
    { slug: "notes/a.md", title: "Sauces" },
  ]);
});

test("words that stand together come first, and the owner's pages before the manual", async (t) => {
  const apart = `Parental. ${"Filler. ".repeat(40)}\n\n## Other\n\nLeave.`;
  const files = Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`${number}.md`, apart]));
  const more = { "long.txt": `${"Other things. ".repeat(300)}Parental leave is sixteen weeks.`, "zebra.md": "" };
  const reader = await (
    await Library.for(t, { ...files, ...more, "till.md": "A manager signs each refund." })
  ).reader();
  const first = async (query) => (await reader.answer("docs_search", { query })).results[0].slug;
  assert.equal(await first("parental leave"), "notes/long.txt");
  assert.equal(await first("who approves a refund?"), "notes/till.md");
  assert.equal(await first("Keylend refund"), "keylend/entities.md");
  assert.equal(await first("zebra"), "notes/zebra.md");
});
