import type { Capability } from "../../bindings/Capability";
import type { Launch } from "../../bindings/Launch";
import type { ServerView } from "../../bindings/ServerView";
import type { ToolKind } from "../../bindings/ToolKind";
import { counted, listed } from "../../shared/words";

interface Kind {
  title: string;
  meaning: string;
  needs: Capability;
}

export const KINDS: Record<ToolKind, Kind> = {
  looks: { title: "Looks", meaning: "Runs without asking, for an AI app that may read.", needs: "data:read" },
  adds: { title: "Adds", meaning: "Runs without asking, for an AI app that may write.", needs: "data:write" },
  changes: { title: "Changes or deletes", meaning: "Asks you first, every time.", needs: "data:write" },
};

export const LOOSEST_FIRST: ToolKind[] = ["looks", "adds", "changes"];

/** "10 tools look, 1 adds and 3 change or delete" */
export function tallyOf({ looks, adds, changes }: ServerView): string {
  return listed([
    `${counted(looks, "tool")} ${looks === 1 ? "looks" : "look"}`,
    `${adds} ${adds === 1 ? "adds" : "add"}`,
    `${changes} ${changes === 1 ? "changes or deletes" : "change or delete"}`,
  ]);
}

/** "A server with 14 tools and 2 prompts" */
export function offerOf({ looks, adds, changes, prompts, hasResources }: ServerView): string {
  const more = [prompts > 0 && counted(prompts, "prompt"), hasResources && "resources"].filter((it) => it !== false);
  return `A server with ${listed([counted(looks + adds + changes, "tool"), ...more])}`;
}

export function placeOf(launch: Launch): string {
  if (launch.kind === "address") return launch.url;
  return [launch.command, ...launch.args]
    .map((word) => (word === "" || /\s/.test(word) ? `"${word}"` : word))
    .join(" ");
}

/** For a server whose instructions give it no name: "@acme/server-notes@2" and "mcp.notes.com" are both "notes". */
export function guessName(launch: Launch): string {
  if (launch.kind === "address") {
    const host = launch.url.match(/\/\/(?:[^/@]*@)?([^/:?]+)/)?.[1] ?? "";
    return /^[[\d.]+$/.test(host) ? "" : (host.split(".").slice(-2)[0] ?? "");
  }
  const words = [launch.command, ...launch.args].flatMap((word) => word.split(/[\\/]/));
  const telling = words.map((word) => word.replace(/[@:=.].*/, "")).find((word) => /(^|-)(mcp|server)(-|$)/.test(word));
  return (telling ?? "")
    .split("-")
    .filter((part) => part !== "mcp" && part !== "server")
    .join("-");
}
