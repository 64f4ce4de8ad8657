// Where a lifecycle's states, arrows and labels go.

import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Asks } from "../../bindings/Asks";
import type { EntityState } from "../../bindings/EntityState";
import type { EntityView } from "../../bindings/EntityView";
import { capitalised, counted } from "../../shared/words";
import { letter } from "./lettering";

export const LINE = 15;
const WIDEST_STATE = 130;
const WIDEST_STEP = 104;
/** How far a loop reaches before its label begins. */
const LOOP = 14;
const ASKING: Record<Asks, string[]> = { always: ["asks you"], sometimes: ["may ask you"], never: [] };

/** `x` and `y` are its middle. */
interface Box extends Point {
  width: number;
  height: number;
}

export interface Place extends Box {
  state: EntityState;
  lines: string[];
  caption: string;
}

/** Every step between the same two states shares one. Its box is that of its label. */
export interface Arrow extends Box {
  path: string;
  titles: string[];
  lines: { text: string; isAsking: boolean }[];
  /** Some step along it may ask the person. */
  asks: boolean;
}

export interface Drawing {
  width: number;
  height: number;
  places: Place[];
  arrows: Arrow[];
}

export function draw(view: EntityView, direction: "LR" | "TB"): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: direction, nodesep: 24, edgesep: 16, ranksep: 36, marginx: 12, marginy: 16 });

  // The first state is the one from which cycles are broken, so arrows back to it are the ones that run backwards.
  const states = [...view.states].sort((a, b) => Number(b.isInitial) - Number(a.isInitial));
  // Numbers, since a state may be called anything, even "constructor".
  const idOf = (name: string): string => String(states.findIndex((state) => state.name === name));
  const places = states.map(placeOf);
  for (const { state, width, height } of places) graph.setNode(idOf(state.name), { width, height });

  const ways = new Map<string, { v: string; w: string; steps: Step[] }>();
  for (const { title, moves } of view.operations) {
    for (const { from, to, asks } of moves) {
      const [v, w] = [idOf(from), idOf(to)];
      ways.set(`${v} ${w}`, { v, w, steps: [...(ways.get(`${v} ${w}`)?.steps ?? []), { title, asks }] });
    }
  }
  const labelled = [...ways.values()].map(({ v, w, steps }) => ({ v, w, label: labelOf(steps) }));
  for (const { v, w, label } of labelled) {
    const room = v === w ? 2 * LOOP : 0;
    const size = direction === "TB" ? { width: label.width + room } : { height: label.height + room };
    graph.setEdge(v, w, { width: label.width, height: label.height, ...size, labelpos: "c" });
  }
  layout(graph);

  const boxOf = (id: string): Box => ({ x: 0, y: 0, ...graph.node(id) });
  const arrows = labelled.map(({ v, w, label }): Arrow => {
    if (v === w) return { ...label, ...loopOf(boxOf(v), label, direction) };
    const { x = 0, y = 0, points = [] } = graph.edge(v, w);
    return { ...label, x, y, path: curveThrough(points) };
  });
  const placed = places.map((place) => ({ ...place, ...boxOf(idOf(place.state.name)) }));
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, places: placed, arrows };
}

interface Step {
  title: string;
  asks: Asks;
}

function placeOf(state: EntityState): Omit<Place, keyof Point> {
  const { lines, width } = letter(capitalised(state.title), "600 13px", WIDEST_STATE);
  const role = [state.isInitial && "Start", state.isFinal && "Final"];
  const caption = [...role, counted(state.records, "record")].filter(Boolean).join(" · ");
  const widest = Math.max(width, letter(caption, "400 12px", Infinity).width);
  return { state, lines, caption, width: widest + 28, height: (lines.length + 1) * LINE + 18 };
}

function labelOf(steps: Step[]): Omit<Arrow, keyof Point | "path"> {
  const lines = steps.flatMap(({ title, asks }) => [
    ...letter(capitalised(title), "500 12px", WIDEST_STEP).lines.map((text) => ({ text, isAsking: false })),
    ...ASKING[asks].map((text) => ({ text, isAsking: true })),
  ]);
  return {
    lines,
    titles: steps.map(({ title }) => capitalised(title)),
    asks: steps.some(({ asks }) => asks !== "never"),
    width: Math.max(...lines.map(({ text }) => letter(text, "500 12px", Infinity).width)) + 14,
    height: lines.length * LINE + 6,
  };
}

/** The library keeps room for a loop on one side of its state, but routes it through its neighbours' arrows. */
function loopOf(state: Box, label: Omit<Box, keyof Point>, direction: "LR" | "TB"): Point & { path: string } {
  const [reach, half] = [2 * LOOP + 6, 10];
  if (direction === "TB") {
    const [x, { y }] = [state.x + state.width / 2, state];
    const path = `M${x},${y - half}c${reach},${-half} ${reach},${3 * half} 0,${2 * half}`;
    return { path, x: x + 2 * LOOP + label.width / 2, y };
  }
  const [{ x }, y] = [state, state.y + state.height / 2];
  const path = `M${x - half},${y}c${-half},${reach} ${3 * half},${reach} ${2 * half},0`;
  return { path, x, y: y + 2 * LOOP + label.height / 2 };
}

/** From the first point to the last, rounding each corner between. */
function curveThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x},${y}`;
    const towards = (other: Point): string => `${(x + other.x) / 2},${(y + other.y) / 2}`;
    return `L${towards(before)}Q${x},${y} ${towards(after)}`;
  });
  return parts.join("");
}
