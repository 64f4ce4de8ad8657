import type { Prompt } from "../bindings/Prompt";

/** Shown on request, so that the first real question is not a surprise. No call stands behind it. */
export const PRACTICE: Prompt = {
  digest: "",
  tokenId: "",
  asker: "your AI app",
  question: "Let your AI app delete 2 made-up notes?",
  verb: "delete",
  notes: [
    "This is only practice. Nothing happens, whichever you choose.",
    "A real request shows the rows like this, and says whether you can undo it from History.",
  ],
  samples: [
    {
      caption: "2 notes to delete",
      columns: ["id", "note"],
      rows: [
        ["1", "Water the plants"],
        ["2", "Return the library books"],
      ],
      after: [],
      listed: 0,
    },
  ],
  record: null,
  listing: null,
  nameToType: null,
  tool: "None: this is practice",
  arguments: [],
  unpreviewed: false,
  source: null,
  server: null,
};
