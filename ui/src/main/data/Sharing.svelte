<!-- @component Which AI apps reach a source, and the offer to share it with the others. -->
<script lang="ts">
  import type { AccessView } from "../../bindings/AccessView";
  import type { Action } from "../../shared/action.svelte";
  import { TokenLimit } from "../account/limit.svelte";
  import LimitQuestion from "../account/LimitQuestion.svelte";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Row from "../parts/Row.svelte";
  import { isChangeable, reaches } from "../status";

  const { name, action, readOnly = false }: { name: string; action: Action; readOnly?: boolean } = $props();

  const limit = $derived(new TokenLimit(action));
  const isDocuments = $derived(model.documents(name) !== undefined);
  const accesses = $derived(model.overview.accesses.filter(isChangeable));

  /** What it could do with it, if anything. */
  function powersOf({ terms: { capabilities } }: AccessView): string | null {
    if (isDocuments) return capabilities.includes("docs:read") ? "search and read them" : null;
    const reads = capabilities.includes("data:read");
    if (readOnly || !capabilities.includes("data:write")) return reads ? "only look" : null;
    const asks = model.entities(name) ? "take a step that needs a person" : "change or delete";
    return `${reads ? "look and add" : "add"}, and ask you to let it ${asks}`;
  }

  function canShare(access: AccessView): boolean {
    const { lock, accountLock } = access.terms;
    return !reaches(access, name) && powersOf(access) !== null && lock === null && accountLock === null;
  }

  function standingOf(access: AccessView): string {
    const powers = powersOf(access);
    if (powers === null) return `Its access doesn't let it ${isDocuments ? "read documents" : "use any data"}.`;
    if (canShare(access)) return `Not shared. It could ${powers}.`;
    if (!reaches(access, name)) return "Not shared. Its access is locked to something else.";
    const reload = model.awaitingRestart.has(access.id) ? `\nIt has yet to see this. ${model.toReload(access)}` : "";
    return `Shared. It can ${powers}.${reload}`;
  }

  function share({ id, terms: before }: AccessView): void {
    const terms = { ...before, sources: [...before.sources, name] };
    limit.run(terms, id, async () => void (await model.after(owner.edit(id, null, terms))));
  }
</script>

<Group title="AI apps">
  {#each accesses as access (access.id)}
    <Row title={access.name} detail={standingOf(access)}>
      {#if canShare(access)}
        <button class="primary" aria-label="Share with {access.name}" onclick={() => share(access)}>Share</button>
      {:else}
        <button aria-label="Edit {access.name}'s access" onclick={() => model.go({ page: "edit", id: access.id })}>
          Edit
        </button>
      {/if}
    </Row>
  {:else}
    <Row
      title={model.documents(name)?.public ? "No AI app has been given it" : "Not shared"}
      detail="Choose it as data when you add an AI app."
    >
      <button onclick={() => model.go({ page: "apps" })}>Choose an AI app</button>
    </Row>
  {/each}
</Group>

<LimitQuestion {limit} />
