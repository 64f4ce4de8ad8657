import type { Prompt } from "../bindings/Prompt";

/** Shown on request, so that the first real question is not a surprise. No call stands behind it. */
export const PRACTICE: Prompt = {
  digest: "",
  tokenId: "",
  asker: "your AI app",
  question: "Let your AI app delete 2 made-up notes?",
  verb: "delete",
  notes: ["This is only practice. Nothing happens, whichever you choose."],
  samples: [
    {
      caption: "A real request shows some of the rows, like this",
      columns: ["id", "note"],
      rows: [
        ["1", "Water the plants"],
        ["2", "Return the library books"],
      ],
    },
  ],
  nameToType: null,
  tool: "None: this is practice",
  arguments: [],
  unpreviewed: false,
};
