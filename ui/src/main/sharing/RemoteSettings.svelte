<!-- @component What an assistant needs to reach an MCP server at an address. -->
<script lang="ts">
  import type { Hosted } from "../../bindings/Hosted";
  import CopyButton from "../parts/CopyButton.svelte";
  import Pasteable from "../parts/Pasteable.svelte";

  const { hosted }: { hosted: Hosted } = $props();
</script>

<Pasteable title="Command" detail="For Claude Code, in a terminal." text={hosted.claudeCode}>
  <CopyButton text={hosted.claudeCode} label="Copy command" />
</Pasteable>
<Pasteable title="Settings" detail="For a list of MCP servers." text={hosted.mcpRemote}>
  <CopyButton text={hosted.mcpRemote} label="Copy settings" />
</Pasteable>
