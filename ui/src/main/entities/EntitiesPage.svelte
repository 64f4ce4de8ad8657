<script lang="ts">
  import { untrack } from "svelte";
  import type { EntitiesView } from "../../bindings/EntitiesView";
  import { Action } from "../../shared/action.svelte";
  import { watchLatest } from "../../shared/latest.svelte";
  import { capitalised } from "../../shared/words";
  import { owner } from "../commands";
  import RemoveSource from "../data/RemoveSource.svelte";
  import Sharing from "../data/Sharing.svelte";
  import { model } from "../model.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Segments from "../parts/Segments.svelte";
  import Tile from "../parts/Tile.svelte";
  import { intake } from "../sheets/intake.svelte";
  import { Browsing, type Tab } from "./browsing.svelte";
  import { recordsOf, spaced } from "./describe";
  import Lifecycle from "./Lifecycle.svelte";
  import Records from "./Records.svelte";
  import Rules from "./Rules.svelte";
  import Settings from "./Settings.svelte";

  const TABS: { value: Tab; title: string }[] = [
    { value: "steps", title: "Steps" },
    { value: "records", title: "Records" },
    { value: "rules", title: "Rules" },
    { value: "sharing", title: "Sharing" },
    { value: "settings", title: "Settings" },
  ];

  const { source, resumed }: { source: EntitiesView; resumed?: Browsing } = $props();

  const { name, title, entities, files } = $derived(source);
  const browsing = untrack(() => resumed ?? new Browsing());
  const action = new Action();
  const views = watchLatest(() => {
    void model.revision;
    return () => owner.entityViews(name);
  });

  /** What was picked may have gone since the files were loaded again. */
  const entity = $derived(entities.find((one) => one === browsing.entity) ?? entities[0]);
  const versions = $derived((views.value ?? []).filter((view) => view.entity === entity));
  const view = $derived(versions.find(({ version }) => version === browsing.version) ?? versions[0]);
  const isOfVersion = $derived(browsing.tab === "steps" || browsing.tab === "rules");

  /** The names are taken now, since the source will have gone by then. */
  const eraser = (entities: string[]) => () => Promise.all(entities.map(owner.eraseRecords));
</script>

<Page {title} subtitle="{recordsOf(source)}. {model.sharing(name)}." problem={action.problem ?? views.problem}>
  {#snippet emblem()}<Tile icon="steps" size={44} />{/snippet}

  {#if source.outdated}
    <Notice
      tone="caution"
      title={files.length === 1 ? "The file has changed" : "A file has changed"}
      detail="The earlier rules apply until you load it again. Do that only if you expected the change."
    >
      <button class="primary" onclick={() => intake.reload(name)}>Load again</button>
    </Notice>
  {/if}

  <div>
    <Segments label="Show" options={TABS} bind:chosen={browsing.tab} />
    <span>
      {#if entities.length > 1 && (isOfVersion || browsing.tab === "records")}
        <select aria-label="Kind of record" bind:value={() => entity ?? "", (one) => browsing.pick(one)}>
          {#each entities as one (one)}<option value={one}>{capitalised(spaced(one))}</option>{/each}
        </select>
      {/if}
      {#if view && versions.length > 1 && isOfVersion}
        <select aria-label="Version" bind:value={() => view.version, (version) => (browsing.version = version)}>
          {#each versions as { version, retired } (version)}
            <option value={version}>Version {version}{retired ? " (retired)" : ""}</option>
          {/each}
        </select>
      {/if}
    </span>
  </div>

  {#if view?.retired && isOfVersion}
    <Notice
      tone="neutral"
      title="Version {view.version} is no longer in the files"
      detail="Its records carry on under these rules. No new ones can be made."
    />
  {/if}

  {#if browsing.tab === "settings"}
    <Settings {source} views={views.value ?? []} {action} />
  {:else if browsing.tab === "sharing"}
    <Sharing {name} {action} />
  {:else if view && browsing.tab === "records"}
    {#key view.entity}<Records {name} entity={view.entity} {versions} {browsing} />{/key}
  {:else if view && browsing.tab === "rules"}
    <Rules {view} />
  {:else if view}
    <Lifecycle {view} />
  {/if}

  {#snippet footer()}
    <RemoveSource
      {source}
      {action}
      erase={eraser(source.entities)}
      fate="Its records are kept, and come back if you add the definition again."
    />
  {/snippet}
</Page>

<style>
  div,
  span {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
  }
</style>
