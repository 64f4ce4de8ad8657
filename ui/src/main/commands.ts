import { Channel, invoke } from "@tauri-apps/api/core";
import type { AccessView } from "../bindings/AccessView";
import type { AccountChoices } from "../bindings/AccountChoices";
import type { AccountToken } from "../bindings/AccountToken";
import type { AccountView } from "../bindings/AccountView";
import type { Address } from "../bindings/Address";
import type { AppServers } from "../bindings/AppServers";
import type { Arrival } from "../bindings/Arrival";
import type { BackupView } from "../bindings/BackupView";
import type { BinItem } from "../bindings/BinItem";
import type { CheckReport } from "../bindings/CheckReport";
import type { Choices } from "../bindings/Choices";
import type { Correction } from "../bindings/Correction";
import type { Departure } from "../bindings/Departure";
import type { Diagnosis } from "../bindings/Diagnosis";
import type { DocumentHit } from "../bindings/DocumentHit";
import type { DocumentText } from "../bindings/DocumentText";
import type { Drag } from "../bindings/Drag";
import type { Enrolment } from "../bindings/Enrolment";
import type { EntitiesView } from "../bindings/EntitiesView";
import type { EntityView } from "../bindings/EntityView";
import type { Errand } from "../bindings/Errand";
import type { Exported } from "../bindings/Exported";
import type { ExportFormat } from "../bindings/ExportFormat";
import type { Filled } from "../bindings/Filled";
import type { Granted } from "../bindings/Granted";
import type { Headway } from "../bindings/Headway";
import type { HistoryFilter } from "../bindings/HistoryFilter";
import type { HistoryItem } from "../bindings/HistoryItem";
import type { HistoryPage } from "../bindings/HistoryPage";
import type { Hosted } from "../bindings/Hosted";
import type { Imported } from "../bindings/Imported";
import type { Issued } from "../bindings/Issued";
import type { Launch } from "../bindings/Launch";
import type { NewServer } from "../bindings/NewServer";
import type { Oversight } from "../bindings/Oversight";
import type { Overview } from "../bindings/Overview";
import type { PageList } from "../bindings/PageList";
import type { PastedServer } from "../bindings/PastedServer";
import type { RecordFilter } from "../bindings/RecordFilter";
import type { RecordHistory } from "../bindings/RecordHistory";
import type { RecordPage } from "../bindings/RecordPage";
import type { Removed } from "../bindings/Removed";
import type { RestoredBackup } from "../bindings/RestoredBackup";
import type { ServerDetail } from "../bindings/ServerDetail";
import type { ServerOutcome } from "../bindings/ServerOutcome";
import type { ServerView } from "../bindings/ServerView";
import type { SharingView } from "../bindings/SharingView";
import type { SheetView } from "../bindings/SheetView";
import type { SourceView } from "../bindings/SourceView";
import type { Summary } from "../bindings/Summary";
import type { TableOutline } from "../bindings/TableOutline";
import type { Terms } from "../bindings/Terms";
import type { ToolKind } from "../bindings/ToolKind";

/** The main window's commands. Each rejects with a `Problem`. */
export const owner = {
  overview: (): Promise<Overview> => invoke("overview"),
  choices: (): Promise<Choices> => invoke("choices"),
  watchChanges: (onChange: () => void): Promise<void> => invoke("watch_changes", { onChange: new Channel(onChange) }),

  history: (filter: HistoryFilter, before: number | null, limit: number): Promise<HistoryItem[]> =>
    invoke("history", { filter, before, limit }),
  historyPage: (filter: HistoryFilter, before: number | null, limit: number): Promise<HistoryPage> =>
    invoke("history_page", { filter, before, limit }),
  tendHistory: (): Promise<void> => invoke("tend_history"),
  exportHistory: (
    filter: HistoryFilter,
    format: ExportFormat,
    onProgress: Channel<Headway>,
  ): Promise<Exported | null> => invoke("export_history", { filter, format, onProgress }),
  allowForAnHour: (line: number, offer: string): Promise<AccessView> => invoke("allow_for_an_hour", { line, offer }),
  endExtras: (id: string): Promise<AccessView> => invoke("end_extras", { id }),

  addSample: (): Promise<SourceView> => invoke("add_sample"),
  chooseSqliteFile: (): Promise<SourceView | null> => invoke("choose_sqlite_file"),
  removeSource: (name: string): Promise<string | null> => invoke("remove_source", { name }),
  showFile: (path: string): Promise<void> => invoke("show_file", { path }),
  choosePath: (isFile: boolean): Promise<string | null> => invoke("choose_path", { isFile }),

  readDatabaseUrl: (pasted: string): Promise<Address> => invoke("read_database_url", { pasted }),
  hasKeychain: (): Promise<boolean> => invoke("has_keychain"),
  testHosted: (address: Address): Promise<number> => invoke("test_hosted", { address }),
  addHosted: (address: Address, name: string | null): Promise<SourceView> => invoke("add_hosted", { address, name }),
  hostedAddress: (name: string): Promise<Address> => invoke("hosted_address", { name }),
  tables: (name: string): Promise<TableOutline[]> => invoke("tables", { name }),
  updateDatabase: (name: string, newName: string | null, description: string | null): Promise<SourceView> =>
    invoke("update_database", { name, newName, description }),
  setDatabasePaused: (name: string, paused: boolean): Promise<SourceView> =>
    invoke("set_database_paused", { name, paused }),
  backUp: (name: string): Promise<BackupView> => invoke("back_up", { name }),
  backups: (name: string): Promise<BackupView[]> => invoke("backups", { name }),
  restoreBackup: (name: string, id: string): Promise<RestoredBackup> => invoke("restore_backup", { name, id }),
  deleteBackup: (name: string, id: string): Promise<void> => invoke("delete_backup", { name, id }),
  bin: (): Promise<BinItem[]> => invoke("bin"),
  restoreFromBin: (id: string): Promise<SourceView> => invoke("restore_from_bin", { id }),
  deleteFromBin: (id: string): Promise<void> => invoke("delete_from_bin", { id }),
  undoChange: (id: number): Promise<void> => invoke("undo_change", { id }),
  settleChanges: (): Promise<void> => invoke("settle_changes"),

  chooseSpreadsheets: (isFolder: boolean, onProgress: Channel<Headway>): Promise<Arrival[]> =>
    invoke("choose_spreadsheets", { isFolder, onProgress }),
  watchDrops: (onDrag: (drag: Drag) => void): Promise<void> => invoke("watch_drops", { onDrag: new Channel(onDrag) }),
  addDropped: (onProgress: Channel<Headway>): Promise<Arrival[]> => invoke("add_dropped", { onProgress }),
  sheets: (name: string, onProgress: Channel<Headway>): Promise<SheetView[] | null> =>
    invoke("sheets", { name, onProgress }),
  correctSheet: (name: string, correction: Correction, onProgress: Channel<Headway>): Promise<SheetView[] | null> =>
    invoke("correct_sheet", { name, correction, onProgress }),
  stopReading: (id: number): Promise<void> => invoke("stop_reading", { id }),

  chooseDefinitions: (replacing: string | null): Promise<Arrival[]> => invoke("choose_definitions", { replacing }),
  reloadEntities: (name: string): Promise<Arrival[]> => invoke("reload_entities", { name }),
  retryDefinitions: (): Promise<Arrival[]> => invoke("retry_definitions"),
  addSampleEntities: (): Promise<EntitiesView> => invoke("add_sample_entities"),
  setFilledArguments: (name: string, filled: Filled): Promise<EntitiesView> =>
    invoke("set_filled_arguments", { name, filled }),
  entityViews: (name: string): Promise<EntityView[]> => invoke("entity_views", { name }),
  entityTools: (name: string): Promise<Record<string, string>> => invoke("entity_tools", { name }),
  entityRecords: (name: string, filter: RecordFilter): Promise<RecordPage> =>
    invoke("entity_records", { name, filter }),
  recordHistory: (name: string, entity: string, id: string, before: number | null): Promise<RecordHistory> =>
    invoke("record_history", { name, entity, id, before }),
  eraseRecords: (entity: string): Promise<number> => invoke("erase_records", { entity }),

  chooseDocuments: (onProgress: Channel<Headway>): Promise<Arrival[]> => invoke("choose_documents", { onProgress }),
  documentPages: (
    name: string | null,
    filter: string,
    onlyTroubled: boolean,
    onProgress: Channel<Headway>,
  ): Promise<PageList | null> => invoke("document_pages", { name, filter, onlyTroubled, onProgress }),
  setDocumentsPublic: (name: string, isPublic: boolean): Promise<void> =>
    invoke("set_documents_public", { name, public: isPublic }),
  searchDocuments: (name: string | null, query: string, onProgress: Channel<Headway>): Promise<DocumentHit[] | null> =>
    invoke("search_documents", { name, query, onProgress }),
  documentText: (name: string | null, slug: string, onProgress: Channel<Headway>): Promise<DocumentText | null> =>
    invoke("document_text", { name, slug, onProgress }),

  readPasted: (text: string): Promise<PastedServer[]> => invoke("read_pasted", { text }),
  addServer: (server: NewServer): Promise<ServerView> => invoke("add_server", { server }),
  server: (name: string): Promise<ServerDetail> => invoke("server", { name }),
  checkServer: (name: string): Promise<ServerDetail> => invoke("check_server", { name }),
  relaunchServer: (name: string, launch: Launch | null, signIn: boolean): Promise<ServerDetail> =>
    invoke("relaunch_server", { name, launch, signIn }),
  acceptChanges: (name: string, ids: string[]): Promise<ServerDetail> => invoke("accept_changes", { name, ids }),
  setToolKind: (name: string, tool: string, kind: ToolKind): Promise<ServerDetail> =>
    invoke("set_tool_kind", { name, tool, kind }),
  signInPage: (): Promise<string | null> => invoke("sign_in_page"),
  stopWaiting: (): Promise<void> => invoke("stop_waiting"),

  appServers: (appId: string): Promise<AppServers> => invoke("app_servers", { appId }),
  importServer: (appId: string, name: string, signIn: boolean): Promise<Imported> =>
    invoke("import_server", { appId, name, signIn }),
  putBack: (appId: string, names: string[]): Promise<ServerOutcome[]> => invoke("put_back", { appId, names }),
  forgetMoved: (appId: string, names: string[]): Promise<void> => invoke("forget_moved", { appId, names }),
  movedFrom: (source: string): Promise<string[]> => invoke("moved_from", { source }),

  addProrm: (pasted: string, apiUrl: string | null, mcpUrl: string | null): Promise<AccountView> =>
    invoke("add_prorm", { pasted, apiUrl, mcpUrl }),
  accountChoices: (): Promise<AccountChoices> => invoke("account_choices"),
  accountTokens: (): Promise<AccountToken[]> => invoke("account_tokens"),
  revokeAccountToken: (id: string): Promise<boolean> => invoke("revoke_account_token", { id }),
  displacedToken: (accessId: string | null): Promise<AccountToken | null> => invoke("displaced_token", { accessId }),
  createHostedToken: (name: string, terms: Terms): Promise<Hosted> => invoke("create_hosted_token", { name, terms }),
  settle: (): Promise<void> => invoke("settle"),

  summarise: (appId: string | null, name: string, terms: Terms): Promise<Summary> =>
    invoke("summarise", { appId, name, terms }),
  connect: (appId: string, terms: Terms): Promise<Granted> => invoke("connect", { appId, terms }),
  repair: (id: string): Promise<Granted> => invoke("repair", { id }),
  createToken: (name: string, terms: Terms): Promise<Issued> => invoke("create_token", { name, terms }),
  edit: (id: string, name: string | null, terms: Terms): Promise<Granted> => invoke("edit", { id, name, terms }),
  renew: (id: string): Promise<AccessView> => invoke("renew", { id }),
  setPaused: (id: string, paused: boolean): Promise<void> => invoke("set_paused", { id, paused }),
  setAllPaused: (paused: boolean): Promise<void> => invoke("set_all_paused", { paused }),
  revoke: (id: string): Promise<Removed> => invoke("revoke", { id }),
  testConnection: (id: string): Promise<CheckReport> => invoke("test_connection", { id }),
  startPractice: (): Promise<void> => invoke("start_practice"),

  requestedAccess: (): Promise<string | null> => invoke("requested_access"),
  startsAtLogin: (): Promise<boolean> => invoke("starts_at_login"),
  setStartAtLogin: (on: boolean): Promise<void> => invoke("set_start_at_login", { on }),
  takeLoginOffer: (): Promise<boolean> => invoke("take_login_offer"),
  disconnectEverything: (): Promise<Departure> => invoke("disconnect_everything"),
  sharing: (token: string): Promise<SharingView> => invoke("sharing", { token }),
  setSharing: (on: boolean): Promise<void> => invoke("set_sharing", { on }),
  enrol: (ticket: string): Promise<Enrolment> => invoke("enrol", { ticket }),
  leaveServer: (id: string): Promise<boolean> => invoke("leave_server", { id }),
  oversee: (url: string): Promise<Oversight> => invoke("oversee", { url }),
  runErrand: (url: string, errand: Errand): Promise<boolean> => invoke("run_errand", { url, errand }),
  liftLockdown: (): Promise<void> => invoke("lift_lockdown"),
  version: (): Promise<string> => invoke("version"),
  quit: (): Promise<void> => invoke("quit"),
  diagnose: (): Promise<Diagnosis | null> => invoke("diagnose"),
  stopDiagnosing: (): Promise<void> => invoke("stop_diagnosing"),
};
