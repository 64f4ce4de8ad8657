<!-- @component The way to an AI app's own servers: a notice until one has been moved, and then a quiet row. -->
<script lang="ts">
  import type { AppView } from "../../bindings/AppView";
  import { counted, listed } from "../../shared/words";
  import { model } from "../model.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Row from "../parts/Row.svelte";
  import { watchAppServers } from "./servers.svelte";

  /** With `configPath`, it shows only for that settings file. */
  const { app, configPath }: { app: AppView; configPath?: string } = $props();

  const servers = watchAppServers(() => app.id);
  const { direct, moved } = $derived(
    servers.value && (configPath ?? servers.value.configPath) === servers.value.configPath
      ? servers.value
      : { direct: [], moved: [] },
  );
  const movable = $derived(direct.filter(({ obstacle }) => obstacle === null));
  const standing = $derived(
    [
      moved.length > 0 && `${counted(moved.length, "server")} moved behind Keylend`,
      direct.length > 0 && `${counted(direct.length, "server")} reached directly`,
    ].filter((part) => part !== false),
  );

  const open = (): void => model.go({ page: "import", appId: app.id });
</script>

{#if movable.length > 0 && moved.length === 0}
  <Notice
    tone="neutral"
    title="{app.name} reaches {counted(direct.length, 'server')} without Keylend"
    detail="Move {direct.length === 1
      ? 'it'
      : 'them'} behind Keylend to be asked before anything is changed or deleted."
  >
    <button onclick={open}>Move servers…</button>
  </Notice>
{:else if standing.length > 0}
  <Group>
    <Row title="Its own servers" detail="{listed(standing)}."><button onclick={open}>Show servers</button></Row>
  </Group>
{/if}
