<!-- @component Every page but the two that the window can open at. -->
<script lang="ts">
  import type { Choices } from "../bindings/Choices";
  import EditPage from "./access/EditPage.svelte";
  import AccountPage from "./account/AccountPage.svelte";
  import HostedPage from "./account/HostedPage.svelte";
  import HostedTokenPage from "./account/HostedTokenPage.svelte";
  import AppsPage from "./connect/AppsPage.svelte";
  import ConnectPage from "./connect/ConnectPage.svelte";
  import TokenPage from "./connect/TokenPage.svelte";
  import BinPage from "./data/BinPage.svelte";
  import DatabasePage from "./data/DatabasePage.svelte";
  import DataPage from "./data/DataPage.svelte";
  import DocumentPage from "./documents/DocumentPage.svelte";
  import DocumentsPage from "./documents/DocumentsPage.svelte";
  import EntitiesPage from "./entities/EntitiesPage.svelte";
  import RecordPage from "./entities/RecordPage.svelte";
  import HistoryPage from "./history/HistoryPage.svelte";
  import ImportPage from "./import/ImportPage.svelte";
  import { model } from "./model.svelte";
  import AddServerPage from "./servers/AddServerPage.svelte";
  import ChangesPage from "./servers/ChangesPage.svelte";
  import ServerPage from "./servers/ServerPage.svelte";
  import SettingsPage from "./servers/SettingsPage.svelte";
  import DoctorPage from "./settings/DoctorPage.svelte";
  import LeavingPage from "./settings/LeavingPage.svelte";
  import PreferencesPage from "./settings/PreferencesPage.svelte";
  import EnrolmentPage from "./sharing/EnrolmentPage.svelte";
  import SharingPage from "./sharing/SharingPage.svelte";
  import SheetsPage from "./sheets/SheetsPage.svelte";

  const { choices }: { choices: Choices } = $props();

  const { route } = $derived(model);
  const { account } = $derived(model.overview);
  const access = $derived("id" in route ? model.access(route.id) : undefined);
  const app = $derived("appId" in route ? model.app(route.appId) : undefined);
  const server = $derived("name" in route ? model.server(route.name) : undefined);
  const database = $derived("name" in route ? model.database(route.name) : undefined);
  const entities = $derived("name" in route ? model.entities(route.name) : undefined);
  const documents = $derived("name" in route ? model.documents(route.name) : undefined);
  const enrolment = $derived(model.overview.enrolments.find(({ url }) => "url" in route && url === route.url));
</script>

{#if route.page === "connect"}
  <ConnectPage {app} {choices} resumed={route.draft} byAddress={route.byAddress} />
{:else if route.page === "token"}
  <TokenPage issued={route.issued} remote={route.remote} />
{:else if route.page === "edit" && access}
  <EditPage {access} {choices} resumed={route.draft} />
{:else if route.page === "account" && account}
  <AccountPage {account} {choices} back={route.back} />
{:else if route.page === "hosted" && account}
  <HostedPage {choices} resumed={route.draft} />
{:else if route.page === "hosted-token"}
  <HostedTokenPage name={route.name} hosted={route.hosted} />
{:else if route.page === "import" && app}
  <ImportPage {app} />
{:else if route.page === "add-server"}
  <AddServerPage back={route.back} />
{:else if route.page === "server" && server}
  <ServerPage {server} checkNow={route.check} />
{:else if route.page === "server-settings" && server}
  <SettingsPage {server} />
{:else if route.page === "changes" && server}
  <ChangesPage {server} />
{:else if route.page === "database" && database}
  <DatabasePage source={database} />
{:else if route.page === "sheets" && database}
  <SheetsPage source={database} next={route.next} back={route.back} />
{:else if route.page === "entities" && entities}
  <EntitiesPage source={entities} resumed={route.browsing} />
{:else if route.page === "record" && entities}
  <RecordPage source={entities} entity={route.entity} id={route.recordId} browsing={route.browsing} />
{:else if route.page === "documents" && documents}
  <DocumentsPage source={documents} resumed={route.shelf} />
{:else if route.page === "manual"}
  <DocumentsPage resumed={route.shelf} />
{:else if route.page === "document"}
  <DocumentPage folder={route.folder} slug={route.slug} passage={route.passage} shelf={route.shelf} />
{:else if route.page === "settings"}
  <PreferencesPage />
{:else if route.page === "enrolment" && enrolment}
  <EnrolmentPage {enrolment} />
{:else if route.page === "sharing" || route.page === "enrolment"}
  <SharingPage />
{:else if route.page === "leaving"}
  <LeavingPage />
{:else if route.page === "doctor"}
  <DoctorPage />
{:else if route.page === "bin"}
  <BinPage />
{:else if route.page === "data" || "name" in route}
  <DataPage />
{:else if route.page === "history"}
  <HistoryPage />
{:else}
  <AppsPage />
{/if}
