import type { EntityView } from "../../bindings/EntityView";
import type { ServerTool } from "../../bindings/ServerTool";
import type { ToolKind } from "../../bindings/ToolKind";
import { reveal } from "../../shared/reveal";
import { capitalised } from "../../shared/words";
import { owner } from "../commands";
import { movesOf, spaced } from "./describe";

type Described = Pick<ServerTool, "title" | "description" | "kind">;

/** A source's tools, described as a server's are, so that the same switches serve. */
export async function readTools(source: string): Promise<ServerTool[]> {
  const [views, names] = await Promise.all([owner.entityViews(source), owner.entityTools(source)]);
  return Object.entries(names).map(([dotted, listedName]) => {
    const [entity = "", ...rest] = dotted.split(".");
    const versions = views.filter((view) => view.entity === entity);
    return { listedName, name: listedName, ...describe(spaced(entity), rest.join("."), versions) };
  });
}

function describe(noun: string, tool: string, versions: EntityView[]): Described {
  const plain = (kind: ToolKind, title: string, description: string): Described => ({ kind, title, description });
  if (tool === "get") return plain("looks", `Read one ${noun}`, "Its state and its fields.");
  if (tool === "list") return plain("looks", `List ${noun} records`, "Their ids.");
  if (tool === "events") return plain("looks", `Read one ${noun}'s events`, "What has happened to it.");
  if (tool === "create") return plain("adds", `Create a new ${noun}`, "Doesn't ask you.");

  const title = reveal(spaced(tool));
  const found = versions.flatMap((view) =>
    view.operations.filter((operation) => operation.title === title).map((operation) => ({ view, operation })),
  );
  const asks = found.some(({ operation }) => operation.moves.some((move) => move.asks !== "never"));
  const moves = new Set(found.map(({ view, operation }) => movesOf(view, operation)));
  return plain(asks ? "changes" : "adds", `${capitalised(noun)}: ${title}`, [...moves].join("\n"));
}
