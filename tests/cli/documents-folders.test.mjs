import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { refused } from "../support/databases/shop.mjs";
import { CROWD, Library } from "../support/documents.mjs";
import { sql } from "../support/programs.mjs";
import { DOCUMENT_TOOLS } from "../support/wire.mjs";

const FILES = { "birds.md": "A heron.", "pond/fish.md": "A tench." };
const SECRET = "The combination is marzipan.";

/** A watched folder's news takes a moment. This gives up long before the folder would be looked through anyway. */
async function soon(probe, wanted) {
  for (let tries = 0; tries < 400 && !isDeepStrictEqual(await probe(), wanted); tries++) await sleep(50);
  assert.deepEqual(await probe(), wanted);
}

async function assertUnreachable(reader, ...slugs) {
  assert.deepEqual(await reader.search("marzipan"), []);
  for (const slug of slugs) assert.match(await reader.refusal("docs_page", { slug }), /^not_found:/);
}

for (const [size, crowd, becomes] of [
  ["small", {}, async (probe, wanted) => assert.deepEqual(await probe(), wanted)],
  ["watched", CROWD, soon],
]) {
  async function running(t) {
    const library = await Library.for(t, { ...FILES, ...crowd });
    const reader = await library.reader();
    const finds = (query, ...slugs) => becomes(() => reader.found(query), slugs);
    await finds("heron", "notes/birds.md");
    await finds("tench", "notes/pond/fish.md");
    return { library, reader, finds };
  }

  describe(`a ${size} folder`, () => {
    test("is followed as files are added, edited, renamed and deleted", async (t) => {
      const { library, reader, finds } = await running(t);
      library.save("notes/new/deep/moths.txt", "A hawkmoth.");
      await finds("hawkmoth", "notes/new/deep/moths.txt");
      library.save("notes/new/deep/moths.txt", "A cinnabar.");
      await finds("cinnabar", "notes/new/deep/moths.txt");

      const { atime, mtime } = statSync(library.path("birds.md"));
      utimesSync(library.save("notes/birds.md", "A crane."), atime, mtime);
      assert.deepEqual([await reader.found("heron"), await reader.text("notes/birds")], [[], "A crane."]);
      renameSync(library.save("notes/.draft", "A stork."), library.path("birds.md"));
      await finds("stork", "notes/birds.md");

      renameSync(library.path("pond"), library.path("lake"));
      assert.deepEqual(await reader.found("tench"), ["notes/lake/fish.md"]);
      rmSync(library.path("lake/fish.md"));
      assert.deepEqual(await reader.found("tench"), []);
      await assertUnreachable(reader, "notes/lake/fish.md", "notes/pond/fish.md");
      renameSync(library.path("birds.md"), library.path(".birds.md"));
      await becomes(() => reader.slugs("birds"), []);
    });

    test("is still followed after another folder has taken its place", async (t) => {
      const { library, finds } = await running(t);
      for (const [name, text] of Object.entries({ ...crowd, "birds.md": "A bittern." }))
        library.save(`next/${name}`, text);
      renameSync(library.path(), join(library.home, "previous"));
      renameSync(join(library.home, "next"), library.path());
      await finds("bittern", "notes/birds.md");
      // Lets the news of the swap itself be used up.
      for (let round = 0; round < 3; round++) await sleep(50).then(() => finds("bittern", "notes/birds.md"));
      library.save("notes/moths.md", "A hawkmoth.");
      await finds("hawkmoth", "notes/moths.md");
    });

    test("gives nothing through a link that takes the place of a file, a subfolder or itself", async (t) => {
      const { library, reader } = await running(t);
      for (const name of ["birds.md", "fish.md"]) library.save(`private/${name}`, `${SECRET} A heron, a tench.`);
      for (const [name, target] of [
        ["birds.md", "private/birds.md"],
        ["pond", "private"],
        ["", "private"],
      ]) {
        rmSync(library.path(name), { recursive: true });
        symlinkSync(join(library.home, target), library.path(name));
        await assertUnreachable(
          reader,
          "notes/birds.md",
          "notes/fish.md",
          ...(name === "birds.md" ? [] : ["notes/pond/fish.md"]),
        );
        assert.deepEqual(await reader.found("heron"), []);
      }
    });

    test("is named in the notes while it is missing, and the rest still answer", async (t) => {
      const { library, reader, finds } = await running(t);
      renameSync(library.path(), join(library.home, "away"));
      const { results, notes } = await reader.answer("docs_search", { query: "heron token" });
      assert.ok(results.length > 0 && results.every(({ slug }) => slug.startsWith("keylend/")));
      assert.match(notes.join(), /“notes” is left out: .*moved or deleted/);
      assert.match(await reader.refusal("docs_page", { slug: "notes/birds.md" }), /moved or deleted/);
      assert.equal(library.json("source list")[0].missing, true);
      renameSync(join(library.home, "away"), library.path());
      await finds("heron", "notes/birds.md");
    });

    test("is shared by two servers, which agree", async (t) => {
      const { library, reader } = await running(t);
      const readers = [reader, await library.reader()];
      for (let round = 0; round < 5; round++) {
        library.save("notes/birds.md", `A heron, number ${round}.`);
        const texts = async (each) => (await each.search("heron")).map(({ text }) => text);
        assert.deepEqual(await Promise.all(readers.map(texts)), Array(2).fill([`A heron, number ${round}.`]));
      }
    });
  });
}

test("nothing outside the folder, hidden or linked can be reached", async (t) => {
  const library = await Library.bare(t);
  const outside = library.save("private/safe.md", SECRET);
  for (const name of [".safe.md", ".git/safe.md", "pond/.old/safe.md", "safe.pem"])
    library.save(`notes/${name}`, SECRET);
  library.save("notes-2/safe.md", SECRET);
  const links = { "link.md": outside, door: "../private", loop: ".", "shown.md": ".safe.md", "broken.md": "absent" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, library.path(name));
  execFileSync("mkfifo", [library.path("pipe.md")]);
  assert.equal(library.shelve("notes", FILES).pages, 2);
  const reader = await library.reader();
  assert.deepEqual(await reader.slugs(), ["notes/birds.md", "notes/pond/fish.md"]);
  const inside = [
    ".safe.md",
    ".git/safe.md",
    "safe.pem",
    "link.md",
    "door/safe.md",
    "loop/birds.md",
    "shown.md",
    "pipe.md",
  ];
  const escapes = [
    "../private/safe.md",
    "pond/../../private/safe.md",
    "..\\private\\safe.md",
    outside,
    "birds.md\0",
    "",
  ];
  const slugs = [...inside, ...escapes].map((path) => `notes/${path}`);
  await assertUnreachable(reader, ...slugs, outside, "notes-2/safe.md", "keylend/../README.md", "");
});

test("Keylend's own folder is skipped inside a shared one, and can't be added", async (t) => {
  const library = await Library.bare(t);
  library.env.KEYLEND_HOME = library.path("state");
  library.shelve("notes", FILES);
  library.save("notes/state/inner/safe.md", SECRET);
  await assertUnreachable(await library.reader(), "notes/state/inner/safe.md");
  refused(library.run("source add documents notes/state/inner"), /Keylend/);
});

test("adding says what it found, writes nothing there, and refuses what is no folder of pages", async (t) => {
  const library = await Library.for(t, FILES);
  const { name, path, pages, problems } = library.added;
  assert.deepEqual([name, path, pages, problems], ["notes", library.path(), 2, []]);
  assert.equal(library.json("source add documents notes/").name, "notes");
  mkdirSync(join(library.home, "bare"));
  refused(library.run("source add documents bare"), /no Markdown or text/);
  refused(library.run("source add documents notes/birds.md"), /it is a file/);
  refused(library.run("source add documents absent"), /absent/);
  assert.deepEqual([library.json("source list").length, library.indexes().length], [1, 1]);
  assert.deepEqual(readdirSync(library.path(), { recursive: true }).sort(), ["birds.md", "pond", "pond/fish.md"]);
});

for (const [how, damage] of Object.entries({
  overwritten: (path) => writeFileSync(path, "No database. ".repeat(1000)),
  "cut short": (path) => truncateSync(path, 9000),
  deleted: (path) => rmSync(path),
  "damaged within": (path) => sql(path, "UPDATE parts_data SET block = x'FFFFFFFFFFFF' WHERE id > 1"),
})) {
  test(`an index that is ${how} is made again`, async (t) => {
    const library = await Library.for(t, FILES);
    damage(library.indexes()[0]);
    assert.deepEqual(await (await library.reader()).found("heron"), ["notes/birds.md"]);
  });
}

test("removing the source erases its index, and a running server gives no more of it", async (t) => {
  const library = await Library.for(t, { "safe.md": SECRET });
  const reader = await library.reader();
  assert.deepEqual(await reader.found("marzipan"), ["notes/safe.md"]);
  library.json("source remove notes");
  await assertUnreachable(reader, "notes/safe.md");
  await reader.wire.end();
  assert.deepEqual([library.indexes(), readFileSync(library.path("safe.md"), "utf8")], [[], SECRET]);
});

test("hidden is absent: documents need docs:read, and their folder among the token's sources", async (t) => {
  const library = await Library.for(t, { "safe.md": SECRET });
  library.json("source add sample");
  library.shelve("open", FILES);
  const without = await library.reader({ terms: "--caps data:*,resource:*" });
  for (const tool of DOCUMENT_TOOLS) assert.equal(await without.refusal(tool, {}), `-32602 No such tool: ${tool}`);
  for (const terms of ["--source open", "--resource open", "--resource shop"]) {
    const reader = await library.reader({ terms: `--preset read ${terms}` });
    await assertUnreachable(reader, "notes/safe.md");
    assert.deepEqual(await reader.slugs(), terms.endsWith("open") ? ["open/birds.md", "open/pond/fish.md"] : []);
  }

  const reader = await library.reader();
  library.shelve("later", { "safe.md": SECRET });
  assert.deepEqual(await reader.found("marzipan"), ["notes/safe.md"]);
  library.json(`mcp clients edit ${reader.id} --source open`);
  await assertUnreachable(reader, "notes/safe.md", "later/safe.md");
  library.json("pause");
  assert.match(await reader.refusal("docs_search", { query: "heron" }), /paused/);
});

test("History tells what was sought and read", async (t) => {
  const library = await Library.for(t, FILES);
  const reader = await library.reader();
  await reader.search("heron");
  await reader.slugs();
  await reader.text("notes/birds.md");
  await reader.wire.end();
  assert.deepEqual(
    library.json("activity --limit 3").map(({ sentence }) => sentence),
    ["Agent read the document “notes/birds.md”.", "Agent listed documents.", "Agent searched documents for “heron”."],
  );
});

test("a deleted page's words leave the index", async (t) => {
  const library = await Library.for(t, { "kept.md": "Bread.", "gone.md": "Marzipan." });
  const holds = () => library.indexes().some((file) => /marzipan/i.test(readFileSync(file, "latin1")));
  const reader = await library.reader();
  assert.ok(holds());
  rmSync(library.path("gone.md"));
  assert.deepEqual([await reader.found("bread"), holds()], [["notes/kept.md"], false]);
});
