import { SvelteSet } from "svelte/reactivity";
import type { AccessView } from "../bindings/AccessView";
import type { AppView } from "../bindings/AppView";
import type { Choices } from "../bindings/Choices";
import type { DocumentsView } from "../bindings/DocumentsView";
import type { EntitiesView } from "../bindings/EntitiesView";
import type { Granted } from "../bindings/Granted";
import type { Hosted } from "../bindings/Hosted";
import type { Issued } from "../bindings/Issued";
import type { Overview } from "../bindings/Overview";
import type { Problem } from "../bindings/Problem";
import type { ServerView } from "../bindings/ServerView";
import type { SourceView } from "../bindings/SourceView";
import { asProblem } from "../shared/action.svelte";
import { painted } from "../shared/painted";
import { listed } from "../shared/words";
import { owner } from "./commands";
import type { Draft } from "./connect/draft.svelte";
import { noteDate } from "./dates";
import type { Shelf } from "./documents/looking.svelte";
import type { Browsing } from "./entities/browsing.svelte";
import { Lookout } from "./lookout";
import { hasGrown, nextChangeByTime, reaches } from "./status";

/** A `draft` carries what was chosen through a visit to another page, which then leads `back`. */
export type Route =
  | { page: "apps" | "data" | "bin" | "settings" | "leaving" | "doctor" | "sharing" }
  | { page: "history"; tokenId?: string }
  | { page: "connect"; appId: string | null; draft?: Draft; byAddress?: boolean }
  | { page: "access" | "edit"; id: string; draft?: Draft }
  | { page: "token"; issued: Issued; remote?: Hosted | null }
  | { page: "account" | "add-server"; back?: Route }
  | { page: "server" | "server-settings" | "changes"; name: string; check?: boolean }
  | { page: "database"; name: string }
  | { page: "sheets"; name: string; next: string[]; back?: Route }
  | { page: "entities"; name: string; browsing?: Browsing }
  | { page: "record"; name: string; entity: string; recordId: string; browsing: Browsing }
  | { page: "documents"; name: string; shelf?: Shelf }
  | { page: "manual"; shelf?: Shelf }
  | { page: "document"; folder: string | null; slug: string; passage?: string; shelf: Shelf }
  | { page: "enrolment"; url: string }
  | { page: "import"; appId: string }
  | { page: "hosted"; draft?: Draft }
  | { page: "hosted-token"; name: string; hosted: Hosted };

/** The result of the person's last step, shown until they go elsewhere. */
export interface News {
  title: string;
  detail?: string;
  path?: string;
  problem?: Problem | null;
}

/** What the main window knows, and where in it the person is. */
class Model {
  /** Absent until the first load. */
  choices: Choices | null = $state.raw(null);
  overview: Overview = $state.raw({
    apps: [],
    accesses: [],
    removed: [],
    sources: [],
    servers: [],
    entities: [],
    documents: [],
    account: null,
    enrolments: [],
    lockedDown: false,
    paused: false,
  });
  /** Why Keylend's own files can't be read. */
  failure: Problem | null = $state.raw(null);
  route: Route = $state.raw({ page: "apps" });
  news: News | null = $state.raw(null);
  /** Rises whenever any process changes state, History or a connected app's settings. */
  revision: number = $state(0);
  /** Accesses whose AI app has not been reopened since they grew. */
  readonly awaitingRestart = new SvelteSet<string>();
  readonly lookout = new Lookout(() => {
    if (!this.failure) void this.refresh();
  });
  #asked = 0;
  #shown = 0;

  /** Returns the function that stops it. */
  start(): () => void {
    void this.open();
    return this.lookout.start();
  }

  async open(): Promise<void> {
    const [choices] = await Promise.all([owner.choices(), this.refresh()]);
    if (this.failure) return;
    this.goHome();
    this.choices = choices;
    // Watching also loads the approval window, which would compete with drawing this one.
    await painted();
    await owner.watchChanges(() => {
      this.revision += 1;
      void this.refresh().then(() => this.#followNotification());
    });
  }

  async refresh(): Promise<void> {
    const [turn, askedAt] = [++this.#asked, Date.now()];
    const result = await owner.overview().catch(asProblem);
    // Replies can overtake each other.
    if (turn < this.#shown) return;
    this.#shown = turn;
    if ("kind" in result) {
      this.failure = result;
      return;
    }
    this.failure = null;
    this.#noteGrowth(result.accesses);
    this.overview = result;
    noteDate();
    this.lookout.lookAt(nextChangeByTime(result.accesses, askedAt));
    if ("id" in this.route && !this.access(this.route.id)) this.goHome(this.news);
  }

  /** Waits for a change, and then for the screen to know of it. */
  async after<T>(change: Promise<T>): Promise<T> {
    const result = await change;
    await this.refresh();
    return result;
  }

  go(route: Route, news: News | null = null): void {
    this.route = route;
    this.news = news;
  }

  /** For the end of a long wait: the person may have gone elsewhere since. */
  tell(route: Route, title: string | null): void {
    if (this.route === route && title !== null) this.news = { title };
  }

  goHome(news: News | null = null): void {
    const first = this.overview.accesses[0];
    this.go(first ? { page: "access", id: first.id } : { page: "apps" }, news);
  }

  showGranted({ access, restartNeeded }: Granted): void {
    // Before first contact, the page already says to open the app.
    if (restartNeeded && access.lastContactAt) this.awaitingRestart.add(access.id);
    this.go({ page: "access", id: access.id });
  }

  /** "Shared with Claude Desktop" */
  sharing(source: string): string {
    const names = listed(this.overview.accesses.filter((access) => reaches(access, source)).map(({ name }) => name));
    if (this.documents(source)?.public) return names ? `Public, and shared with ${names}` : "Public";
    return names ? `Shared with ${names}` : "Not shared";
  }

  access(id: string): AccessView | undefined {
    return this.overview.accesses.find((access) => access.id === id);
  }

  database(name: string): SourceView | undefined {
    return this.overview.sources.find((source) => source.name === name);
  }

  server(name: string): ServerView | undefined {
    return this.overview.servers.find((server) => server.name === name);
  }

  entities(name: string): EntitiesView | undefined {
    return this.overview.entities.find((source) => source.name === name);
  }

  documents(name: string): DocumentsView | undefined {
    return this.overview.documents.find((source) => source.name === name);
  }

  /** Every source but the account. */
  get everySource(): { name: string; title: string }[] {
    const { sources, servers, entities, documents } = this.overview;
    return [...sources, ...servers, ...entities, ...documents];
  }

  app(id: string | null): AppView | undefined {
    return this.overview.apps.find((app) => app.id === id);
  }

  accessOf(app: AppView | undefined): AccessView | undefined {
    return app && this.overview.accesses.find((access) => this.appOf(access)?.id === app.id);
  }

  appOf({ holder }: AccessView): AppView | undefined {
    return holder.kind === "app" ? this.app(holder.app) : undefined;
  }

  /** How to make its AI app notice a change, as a sentence. */
  toReload(access: AccessView): string {
    return this.appOf(access)?.toReload ?? "Quit it and open it again.";
  }

  async #followNotification(): Promise<void> {
    const id = await owner.requestedAccess();
    if (id !== null && this.access(id)) this.go({ page: "access", id });
  }

  /** A list of tools also grows when a server's change is accepted, or a kind is loosened. */
  #noteGrowth(accesses: AccessView[]): void {
    for (const { id, tools } of accesses) {
      const earlier = this.access(id);
      if (earlier?.lastContactAt && hasGrown(earlier.tools, tools)) this.awaitingRestart.add(id);
    }
  }
}

export const model = new Model();
