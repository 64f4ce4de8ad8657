import type { SourceView } from "../../bindings/SourceView";

export const SAMPLE = { title: "Shop", detail: "A made-up sample" };

export function describe({ origin, path, missing }: SourceView): string {
  const file = path.split(/[\\/]/).at(-1) ?? path;
  if (missing) return `${file} has been moved or deleted`;
  return { sample: SAMPLE.detail, file: `Your file ${file}`, created: "Created by an AI app" }[origin];
}
