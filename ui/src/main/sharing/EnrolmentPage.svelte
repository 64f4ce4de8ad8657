<!-- @component A server that this computer looks after. What can't be undone is asked in the approval window. -->
<script lang="ts">
  import { onMount } from "svelte";
  import type { Capability } from "../../bindings/Capability";
  import type { Enrolment } from "../../bindings/Enrolment";
  import type { Errand } from "../../bindings/Errand";
  import type { Oversight } from "../../bindings/Oversight";
  import { Action } from "../../shared/action.svelte";
  import { Reading } from "../../shared/reading.svelte";
  import { hostOf } from "../../shared/words";
  import { owner } from "../commands";
  import { model } from "../model.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Group from "../parts/Group.svelte";
  import Notice from "../parts/Notice.svelte";
  import Page from "../parts/Page.svelte";
  import ProblemNotice from "../parts/ProblemNotice.svelte";
  import Progress from "../parts/Progress.svelte";
  import Row from "../parts/Row.svelte";
  import Tile from "../parts/Tile.svelte";
  import { describeDevice, describeRule, describeSession } from "./describe";
  import RuleDialog from "./RuleDialog.svelte";

  const { enrolment }: { enrolment: Enrolment } = $props();

  const action = new Action();
  const reading = new Reading<Oversight>();
  const server = $derived(reading.problem ? null : reading.value);
  const may = (capability: Capability): boolean => server?.capabilities.includes(capability) === true;
  /** A device's own session goes with the device, where that is listed and can be revoked. */
  const sessions = $derived(server?.sessions?.filter(({ kind }) => kind !== "device" || !may("device:manage")) ?? []);
  const load = (): Promise<void> => reading.load(owner.oversee(enrolment.url));
  const approving = $derived(
    enrolment.approves
      ? "Its requests for approval open here while Keylend is running."
      : "Others approve its requests.",
  );
  let asking: "rule" | "leave" | null = $state(null);

  onMount(() => void load());

  async function send(errand: Errand, done: string): Promise<void> {
    const { route } = model;
    model.news = null;
    const isDone = await owner.runErrand(enrolment.url, errand);
    await load();
    model.tell(route, isDone && !server?.barred ? done : null);
  }

  async function leave(): Promise<void> {
    const isKnown = await owner.leaveServer(enrolment.id);
    const detail = isKnown ? undefined : "The server couldn't be told, so ask its owner to revoke this device.";
    model.go({ page: "sharing" }, { title: "This computer is no longer enrolled", detail });
    await model.refresh();
  }
</script>

{#snippet button(label: string, subject: string, errand: Errand, done: string)}
  <button
    aria-label="{label} {subject}"
    aria-disabled={action.busy}
    onclick={() => action.run(() => send(errand, done))}
  >
    {label}
  </button>
{/snippet}

<Page
  title={hostOf(enrolment.url)}
  subtitle="A Keylend server that knows you as {enrolment.person}. {server?.barred ? '' : approving}"
  problem={action.problem}
>
  {#snippet emblem()}<Tile icon="shield" size={44} />{/snippet}

  {#if reading.problem}<ProblemNotice problem={reading.problem} retry={load} />{/if}
  {#if server?.barred === "revoked"}
    <Notice
      tone="caution"
      title="This device was revoked"
      detail="The server no longer asks you or lets you in. To come back, ask its owner for a new ticket."
    />
  {:else if server?.barred === "locked_down"}
    <Notice
      tone="caution"
      title="The server is locked down"
      detail="It refuses everyone. Only its owner can lift that, on the server itself."
    />
  {/if}
  {#if action.busy}
    <Progress label="Waiting for the server, or for an answer in the approval window…" />
  {:else if reading.busy && !server}
    <Progress label="Asking the server…" />
  {/if}
  {#if server?.devices}
    <Group title="Devices">
      {#each server.devices as device (device.id)}
        <Row title={device.name} detail={describeDevice(device, device.session === server.session)}>
          {#if may("device:manage")}
            {@render button(
              "Revoke",
              `${device.name}'s device`,
              { kind: "revoke_device", id: device.id },
              `${device.name}'s device was revoked`,
            )}
          {/if}
        </Row>
      {/each}
    </Group>
  {/if}
  {#if server && sessions.length > 0}
    <Group title="Sessions and tokens">
      {#each sessions as session (session.id)}
        <Row title={session.name} detail={describeSession(session)}>
          {#if may("session:manage")}
            {@render button(
              "Revoke",
              `${session.name}'s access`,
              { kind: "revoke_session", id: session.id },
              `${session.name}'s access was revoked`,
            )}
          {/if}
        </Row>
      {/each}
    </Group>
  {/if}
  {#if server?.rules}
    <Group title="Access rules">
      {#each server.rules as rule (rule.id)}
        {const { id, mode } = $derived(rule)}
        {const title = $derived(describeRule(rule))}
        <Row {title} detail={mode === "enforce" ? "Enforced" : "Only reports what it would keep out"}>
          {#if may("access-rule:write")}
            {#if mode === "enforce"}
              {@render button(
                "Stop enforcing",
                title,
                { kind: "change_rule", id, change: "report" },
                "The rule now only reports",
              )}
            {:else}
              {@render button("Enforce", title, { kind: "change_rule", id, change: "enforce" }, "The rule is enforced")}
            {/if}
            {@render button("Remove", title, { kind: "change_rule", id, change: "remove" }, "The rule was removed")}
          {/if}
        </Row>
      {/each}
      <Row
        title="Where and when it may be used"
        detail="Once a rule is enforced, every request has to fit one that is."
      >
        {#if may("access-rule:write")}<button onclick={() => (asking = "rule")}>Add a rule…</button>{/if}
      </Row>
    </Group>
  {/if}
  {#if may("session:manage")}
    <Group title="In an emergency">
      <Row title="Refuse everyone, you too" detail="Only somebody at the server itself can lift a lockdown.">
        {@render button("Lock down", "the server", { kind: "lockdown" }, "The server is locked down")}
      </Row>
    </Group>
  {/if}

  {#snippet footer()}
    <button class="danger leading" onclick={() => (asking = "leave")}>Leave this server</button>
    <button onclick={load}>Refresh</button>
  {/snippet}
</Page>

{#if asking === "rule"}
  <RuleDialog
    add={(rule) => send({ kind: "add_rule", rule }, "The rule was added, in report mode")}
    close={() => (asking = null)}
  />
{:else if asking === "leave"}
  <Confirm
    title="Leave {hostOf(enrolment.url)}?"
    detail="This computer's keys are erased, and you'll need a new ticket to come back. The server's data stays as it is."
    verb="Leave"
    confirm={() => action.run(leave)}
    close={() => (asking = null)}
  />
{/if}
