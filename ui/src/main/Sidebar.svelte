<script lang="ts">
  import { Action } from "../shared/action.svelte";
  import Icon, { type IconName } from "../shared/Icon.svelte";
  import { hostOf } from "../shared/words";
  import { accountTitle } from "./account/describe";
  import { owner } from "./commands";
  import { model, type Route } from "./model.svelte";
  import Tile from "./parts/Tile.svelte";
  import LoginOffer from "./settings/LoginOffer.svelte";
  import { iconOf, statusOf } from "./status";

  const ADDING: Route["page"][] = ["apps", "connect", "token", "hosted", "hosted-token"];
  const DATA: Route["page"][] = [
    "data",
    "database",
    "sheets",
    "entities",
    "record",
    "documents",
    "manual",
    "document",
    "bin",
    "add-server",
    "server",
    "server-settings",
    "changes",
  ];

  const { route, overview } = $derived(model);
  /** A spreadsheet can be checked on the way to connecting an AI app. */
  const { page } = $derived(route.page === "sheets" && route.back?.page === "connect" ? route.back : route);
  const shownId = $derived(
    route.page === "import" ? model.accessOf(model.app(route.appId))?.id : "id" in route && route.id,
  );
  const withheld = $derived(overview.servers.reduce((sum, server) => sum + server.withheld, 0));
  const action = new Action();

  function togglePause(): void {
    void action.run(() => model.after(owner.setAllPaused(!overview.paused)));
  }
</script>

{#snippet link(label: string, icon: IconName, to: Route, current: boolean, badge?: string)}
  <button class="item" aria-current={current ? "page" : undefined} onclick={() => model.go(to)}>
    <span class="glyph"><Icon name={icon} /></span><span class="label" title={label}>{label}</span>
    {#if badge}<span class="tag">{badge}</span>{/if}
  </button>
{/snippet}

<nav aria-label="Keylend">
  <div class="items">
    <h2>AI apps</h2>
    {#each overview.accesses as access (access.id)}
      <button
        class="item access"
        aria-current={shownId === access.id ? "page" : undefined}
        onclick={() => model.go({ page: "access", id: access.id })}
      >
        <span class="tile"><Tile icon={iconOf(access)} size={28} /></span>
        <span class="names">
          <span class="label" title={access.name}>{access.name}</span>
          <span class="status muted">{statusOf(access, overview.paused).label}</span>
        </span>
      </button>
    {/each}
    {@render link("Add an AI app", "plus", { page: "apps" }, ADDING.includes(page))}
    <h2>This computer</h2>
    {@render link(
      "Data",
      "data",
      { page: "data" },
      DATA.includes(page),
      withheld > 0 ? `${withheld} to review` : undefined,
    )}
    {@render link("History", "clock", { page: "history" }, route.page === "history")}
    {@render link(
      "Share with apps",
      "globe",
      { page: "sharing" },
      page === "sharing",
      overview.lockedDown ? "Locked" : undefined,
    )}
    {#if overview.account || overview.enrolments.length > 0}<h2>Online</h2>{/if}
    {#each overview.enrolments as { id, url } (id)}
      {@render link(hostOf(url), "shield", { page: "enrolment", url }, "url" in route && route.url === url)}
    {/each}
    {#if overview.account}
      {@render link(accountTitle(overview.account), "cloud", { page: "account" }, route.page === "account")}
    {/if}
    <span class="gap"></span>
    {@render link("Keylend settings", "shield", { page: "settings" }, page === "settings" || page === "leaving")}
    {@render link("Something's wrong?", "info", { page: "doctor" }, page === "doctor")}
    <LoginOffer />
  </div>
  {#if overview.accesses.length > 0 || overview.paused}
    <footer>
      {#if action.problem}<p class="small" role="alert">{action.problem.message}</p>{/if}
      <button class={{ primary: overview.paused }} onclick={togglePause}>
        <Icon name="pause" size={16} />{overview.paused ? "Resume all" : "Pause all"}
      </button>
    </footer>
  {/if}
</nav>

<style>
  nav {
    grid-row: 1 / -1;
    display: flex;
    flex-direction: column;
    border-right: 1px solid var(--line);
    background: var(--sidebar);
  }
  .items {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 2px;
    padding: 4px 8px;
    overflow-y: auto;
  }
  h2 {
    padding: 16px 8px 4px;
    color: var(--muted);
    font-size: 12px;
  }
  .gap {
    flex: 1 0 8px;
  }
  .item {
    flex: none;
    justify-content: start;
    gap: 8px;
    min-height: 34px;
    padding: 0 8px;
    border: 0;
    background-color: transparent;
    box-shadow: none;
    font-size: 14px;
    text-align: left;
    outline-offset: -2px;
  }
  .access {
    min-height: 48px;
    padding-block: 6px;
  }
  .item[aria-current] {
    background: var(--selected);
  }
  .glyph {
    padding: 0 5px;
    color: var(--accent);
  }
  .tag {
    flex: none;
    margin-left: auto;
    white-space: nowrap;
    background: var(--caution-tint);
    color: var(--caution);
    font-weight: 600;
  }
  .names {
    display: grid;
    line-height: 18px;
  }
  .label,
  .status {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .status {
    font-size: 12px;
    font-weight: 400;
    line-height: 16px;
  }
  footer {
    display: grid;
    gap: 8px;
    padding: 12px;
  }
  @media (max-width: 600px) {
    .glyph,
    .tile {
      display: none;
    }
    .label,
    .status {
      white-space: normal;
    }
  }
  @media (forced-colors: active) {
    .item[aria-current] {
      border: 2px solid Highlight;
    }
  }
</style>
