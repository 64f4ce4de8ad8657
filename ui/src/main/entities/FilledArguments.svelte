<!-- @component The arguments that say who is acting, which an AI app must not choose for itself. -->
<script lang="ts">
  import type { EntitiesView } from "../../bindings/EntitiesView";
  import type { EntityView } from "../../bindings/EntityView";
  import type { Filled } from "../../bindings/Filled";
  import type { Action } from "../../shared/action.svelte";
  import { listed } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Row from "../parts/Row.svelte";

  type Filling = keyof Filled | "";
  const ALWAYS = ["actor", "actor_role"];

  const { source, views, action }: { source: EntitiesView; views: EntityView[]; action: Action } = $props();

  const { actor, role } = $derived(source.filled);
  const operations = $derived(views.flatMap((view) => view.operations));
  const names = $derived(
    [...new Set([...operations.flatMap((operation) => operation.arguments), ...actor, ...role])]
      .filter((name) => !ALWAYS.includes(name))
      .sort(),
  );

  const fillingOf = (name: string): Filling => (actor.includes(name) ? "actor" : role.includes(name) ? "role" : "");

  function usersOf(name: string): string | undefined {
    const titles = operations.filter((operation) => operation.arguments.includes(name)).map(({ title }) => title);
    return titles.length > 0 ? `Given to ${listed([...new Set(titles)].map((title) => `“${title}”`))}` : undefined;
  }

  async function fill(name: string, list: HTMLSelectElement): Promise<void> {
    const among = (names: string[], filling: Filling): string[] => [
      ...names.filter((other) => other !== name),
      ...(list.value === filling ? [name] : []),
    ];
    const filled = { actor: among(actor, "actor"), role: among(role, "role") };
    await action.run(() => model.after(owner.setFilledArguments(source.name, filled)));
    // It may have been refused.
    list.value = fillingOf(name);
  }
</script>

<p class="small muted">
  So that an AI app can't claim to be a person, Keylend always fills in the arguments “actor” and “actor_role” itself.
  {names.length > 0 ? "It can fill in these too, from the very next request." : "This definition has no others."}
</p>
{#each names as name (name)}
  <Row title={name} detail={usersOf(name)}>
    <select aria-label="Fill in {name}" value={fillingOf(name)} onchange={(event) => fill(name, event.currentTarget)}>
      <option value="">Left to the AI app</option>
      <option value="actor">Who is acting</option>
      <option value="role">Their role: agent or human</option>
    </select>
  </Row>
{/each}

<style>
  p {
    padding: 10px 12px;
  }
</style>
