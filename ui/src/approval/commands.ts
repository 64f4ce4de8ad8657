import { Channel, invoke } from "@tauri-apps/api/core";
import type { Agenda } from "../bindings/Agenda";
import type { Decision } from "../bindings/Decision";
import type { Request } from "../bindings/Request";
import type { Sample } from "../bindings/Sample";
import { zoomLevel } from "../shared/zoom";

export function watchQueue(onChange: (agenda: Agenda) => void): Promise<void> {
  return invoke("watch_queue", { onChange: new Channel(onChange) });
}

export function present(height: number, wide: boolean): Promise<void> {
  return invoke("present", { height: height * zoomLevel(), wide });
}

export function listedRows({ id }: Request, sample: number, offset: number): Promise<Sample> {
  return invoke("listed_rows", { id, sample, offset });
}

export function answer({ id, prompt }: Request, decision: Decision, typedName: string | null = null): Promise<void> {
  return invoke("answer", { id, digest: prompt.digest, decision, typedName });
}

export function pauseAsker({ id }: Request): Promise<void> {
  return invoke("pause_asker", { id });
}

export function endPractice(): Promise<void> {
  return invoke("end_practice");
}
