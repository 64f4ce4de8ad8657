// The tables of the HTTP benchmark. Each function prints one, and gives the targets that were missed.

const TIMES_FASTER = 5;
const LEAST_SIGNED_SHARE = 1 / 3;
/** Memory is flat if it never passes what it was after a fifth of the calls by more than this share. */
const MOST_GROWTH = 0.1;

const COLUMNS = { calls_per_s: 0, p50_ms: 2, p99_ms: 2, errors: 0, own_cpu_percent: 0 };
const TITLES = ["calls/s", "p50 ms", "p99 ms", "errors", "load CPU %"];

const line = (name, cells) => console.log(name.padEnd(32) + cells.map((cell) => cell.padStart(12)).join(""));
const figure = (value, digits = 0) =>
  value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "-";

export function table(title, rows) {
  console.log();
  line(title, TITLES);
  for (const [name, row] of Object.entries(rows)) {
    const cells = Object.entries(COLUMNS).map(([key, digits]) => figure(row[key], digits));
    line(name, cells);
  }
  // A peer's errors count too, since they would flatter Keylend.
  return Object.entries(rows).flatMap(([name, row]) => (row.errors ? `no errors (${name}: ${row.first_error})` : []));
}

/** Keylend's slowest row is set against the peer's fastest. */
export function contest(title, peer, ours, theirs) {
  const missed = table(title, { ...ours, ...theirs });
  const speeds = (rows) => Object.values(rows).map((row) => row.calls_per_s);
  if (speeds(theirs).length === 0) return [...missed, `a comparison with ${peer}`];
  const lead = Math.min(...speeds(ours)) / Math.max(...speeds(theirs));
  console.log(`${figure(lead, 2)} times ${peer}'s calls a second; the target is ${TIMES_FASTER}.`);
  return lead >= TIMES_FASTER ? missed : [...missed, `${TIMES_FASTER} times ${peer}`];
}

/** The target is for the server alone: a relay on the same cores takes some of them. */
export function signing(title, { direct, relayed }) {
  const missed = table(title, {
    Bearer: direct.bearer,
    Signed: direct.signed,
    "Bearer, through a relay": relayed.bearer,
    "Signed, through a relay": relayed.signed,
  });
  const share = direct.signed.calls_per_s / direct.bearer.calls_per_s;
  console.log(`Signed calls reach ${figure(share * 100)}% of the bearer rate; the target is a third.`);
  return share >= LEAST_SIGNED_SHARE ? missed : [...missed, "a third of the bearer rate"];
}

export function memory(run, calls) {
  const missed = table(`${figure(calls)} calls of both kinds`, { Keylend: run });
  console.log(`Resident MiB after each twentieth: ${run.rss.map(({ mib }) => figure(mib, 1)).join(" ")}`);
  if (run.calls + run.errors < calls) return [...missed, `${figure(calls)} calls in time (${figure(run.calls)} made)`];
  const settled = run.rss.filter((sample) => sample.calls >= calls / 5).map(({ mib }) => mib);
  const growth = Math.max(...settled) / settled[0] - 1;
  console.log(`It grew by ${figure(growth * 100, 1)}% after the first fifth; the limit is ${MOST_GROWTH * 100}%.`);
  return growth <= MOST_GROWTH ? missed : [...missed, "flat memory"];
}
