import type { Fix } from "../../bindings/Fix";
import { ACCOUNT } from "../account/describe";
import { owner } from "../commands";
import { model, type Route } from "../model.svelte";
import { renewOrOpen } from "./renewing";

export interface Remedy {
  label: string;
  run: () => unknown;
  /** It changes something, so the check is worth repeating. */
  mends: boolean;
}

const mend = (label: string, run: () => Promise<unknown>): Remedy => ({ label, run, mends: true });
const visit = (label: string, route: Route): Remedy => ({ label, run: () => model.go(route), mends: false });

export function remedyFor(fix: Fix): Remedy {
  switch (fix.kind) {
    case "resume_all":
      return mend("Resume all", () => owner.setAllPaused(false));
    case "resume":
      return mend("Resume", () => owner.setPaused(fix.id, false));
    case "resume_database":
      return mend("Resume", () => owner.setDatabasePaused(fix.name, false));
    case "renew":
      return mend("Renew", () => renewOrOpen(fix.id));
    case "repair": {
      // An open app would save over the repair. Its page says how to quit it.
      const app = model.app(fix.app);
      if (app?.mustQuit && app.running) return visit("Repair…", { page: "access", id: fix.id });
      return mend("Repair", async () => {
        const { access, restartNeeded } = await owner.repair(fix.id);
        if (restartNeeded && access.lastContactAt) model.awaitingRestart.add(access.id);
      });
    }
    case "disconnect":
      return mend("Take it out", async () => {
        const { entryLeft } = await owner.revoke(fix.id);
        if (entryLeft) throw new Error(entryLeft.message);
      });
    case "connect":
      return visit("Connect an AI app", { page: "apps" });
    case "edit":
      return visit("Choose data", { page: "edit", id: fix.id });
    case "review":
      return visit("Review changes", { page: "changes", name: fix.name });
    case "reload":
      return visit("Open its page", { page: "entities", name: fix.name });
    case "open_source":
      return visit("Open its page", pageOf(fix.name));
    case "show_file":
      return { label: "Show file", run: () => owner.showFile(fix.path), mends: false };
  }
}

function pageOf(name: string): Route {
  if (model.database(name)) return { page: "database", name };
  if (model.server(name)) return { page: "server", name, check: true };
  if (model.entities(name)) return { page: "entities", name };
  if (model.documents(name)) return { page: "documents", name };
  return { page: name === ACCOUNT ? "account" : "data" };
}
