// JSON that `JSON.stringify` would respell or can't write: huge numbers, repeated keys, odd spacing.

/** Stands for `json` anywhere inside a value. */
export const exact = (json) => `exact:${Buffer.from(json).toString("hex")}`;

/** Puts each such text in its place. */
export const spelled = (text) => text.replace(/"exact:([0-9a-f]*)"/g, (_, hex) => Buffer.from(hex, "hex").toString());

export const META = "io.modelcontextprotocol/";
export const MODERN = "2026-07-28";
