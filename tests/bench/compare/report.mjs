// The table of figures, and Keylend's lead over the best peer in each column.

import { availableParallelism, loadavg } from "node:os";

const COLUMNS = ["start_ms", "first_call_ms", "small_p50_us", "calls_per_s", "large_p50_ms", "pss_mib"];

const line = (name, cell) => console.log(name.padEnd(18) + COLUMNS.map((key) => cell(key).padStart(15)).join(""));
const figure = (value) => value.toLocaleString("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** False if a target is missed. `baselines` names rows that are shown but are no rivals. */
export function report(rows, { targets, baselines = [] }) {
  console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}`);
  line("", (key) => key);
  for (const [name, row] of Object.entries(rows)) line(name, (key) => figure(row[key]));

  const { Keylend: ours, ...others } = rows;
  if (!ours) return true;
  const lead = (key) => {
    const peers = Object.entries(others).flatMap(([name, row]) => (baselines.includes(name) ? [] : row[key]));
    return key === "calls_per_s" ? ours[key] / Math.max(...peers) : Math.min(...peers) / ours[key];
  };
  line("times best peer", (key) => lead(key).toFixed(2));
  line("target", (key) => targets[key]?.toFixed(2) ?? "");
  const missed = Object.keys(targets).filter((key) => lead(key) < targets[key]);
  console.log(missed.length ? `Missed: ${missed.join(", ")}` : "Every target is met.");
  return missed.length === 0;
}
