<script lang="ts">
  import type { Address } from "../../bindings/Address";
  import type { SourceView } from "../../bindings/SourceView";
  import { Action } from "../../shared/action.svelte";
  import { reveal } from "../../shared/reveal";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import SheetsSummary from "../sheets/SheetsSummary.svelte";
  import { isWorkbook, kindOf } from "../sheets/words";
  import Backups from "./Backups.svelte";
  import { copying } from "./copying.svelte";
  import { ENGINES, pauseOf } from "./describe";
  import DetailsDialog from "./DetailsDialog.svelte";
  import HostedDialog from "./HostedDialog.svelte";
  import Sharing from "./Sharing.svelte";

  const { source }: { source: SourceView } = $props();

  const { name, title, path, origin, pausedBy, encrypted, spreadsheet } = $derived(source);
  const kind = $derived(spreadsheet ? kindOf(source) : `${ENGINES[source.engine]} database`);
  const noun = $derived(spreadsheet ?? "file");
  const action = new Action();
  const isCopying = $derived(copying.underWay.has(name));
  let asking: "details" | "remove" | null = $state(null);
  let address: Address | null = $state.raw(null);

  const fate = $derived.by(() => {
    if (origin === null) return "Nothing on the server is touched. Keylend forgets any password that it kept.";
    return origin === "file" ? `Your ${noun} stays where it is.` : "It goes to the bin, from which you can restore it.";
  });

  function run(work: () => Promise<unknown>): void {
    model.news = null;
    void action.run(work);
  }

  async function remove(): Promise<void> {
    // The page goes as soon as its database does.
    const removed = `${title} was removed`;
    const binned = await owner.removeSource(name);
    model.go(
      { page: "data" },
      { title: removed, detail: binned ? "It is in the bin, if you want it back." : undefined },
    );
    await model.refresh();
  }
</script>

<Page {title} subtitle="{kind}. {model.sharing(name)}." problem={action.problem}>
  {#snippet emblem()}<Tile icon={spreadsheet ? "sheet" : "data"} size={44} />{/snippet}

  {#if pausedBy}
    <Notice
      tone="caution"
      title={pauseOf(source) ?? ""}
      detail="No AI app can read or change it until {pausedBy === 'owner' ? 'you resume it' : 'it is resumed'}."
    />
  {/if}
  {#if source.missing}
    <Notice
      tone="caution"
      title="Its {noun} has been moved or deleted"
      detail="Put the {noun} back where it was. Or remove it here, and add it from its new place."
    />
  {:else if spreadsheet}
    <SheetsSummary {source} />
  {/if}
  {#if spreadsheet}<Sharing {name} {action} readOnly={isWorkbook(source)} />{/if}

  <Group>
    {#if path === null}
      <Row title="On a server" detail={source.place}>
        <button onclick={() => run(async () => (address = await owner.hostedAddress(name)))}>Change sign-in</button>
      </Row>
      <Row
        title={encrypted ? "Encrypted" : "Not encrypted"}
        detail={encrypted
          ? "Keylend also checks that the server is the one that it claims to be."
          : "That is safe only if the server is on this computer."}
      />
    {:else}
      <Row title={origin === "file" ? `Your own ${noun}` : "Kept by Keylend"} detail={source.place}>
        <button onclick={() => run(() => owner.showFile(path))}>Show {noun}</button>
      </Row>
    {/if}
    <Row title="AI apps call it “{name}”" detail={source.description ? reveal(source.description) : "No description."}>
      <button aria-label="Edit name and description" disabled={isCopying} onclick={() => (asking = "details")}>
        Edit
      </button>
    </Row>
  </Group>

  {#if path === null}
    <p class="small muted">Keylend doesn't back up a database on a server. Ask whoever looks after it.</p>
  {:else if !spreadsheet}
    <Backups {source} />
  {/if}

  {#snippet footer()}
    <button class="danger leading" disabled={isCopying} onclick={() => (asking = "remove")}>
      Remove {spreadsheet ? "from Keylend" : "database"}
    </button>
    <button
      class={{ primary: pausedBy }}
      onclick={() => run(() => model.after(owner.setDatabasePaused(name, !pausedBy)))}
    >
      {pausedBy ? "Resume" : "Pause"}
    </button>
  {/snippet}
</Page>

{#if address}
  <HostedDialog
    earlier={{ source, address }}
    done={() => (model.news = { title: "The new sign-in works, and was saved" })}
    close={() => (address = null)}
  />
{:else if asking === "details"}
  <DetailsDialog {source} close={() => (asking = null)} />
{:else if asking === "remove"}
  <Confirm
    title="Remove {title} from Keylend?"
    detail="AI apps lose access to it at once. {fate}"
    verb="Remove"
    confirm={() => run(remove)}
    close={() => (asking = null)}
  />
{/if}
