import { Action } from "../../shared/action.svelte";
import { owner } from "../commands";

/** Whether Keylend starts at login, which both Settings and the sidebar's offer can change. */
class Login {
  readonly action = new Action();
  /** Absent until it has been read. */
  isOn: boolean | null = $state(null);
  isOffered: boolean = $state(false);

  read(): Promise<void> {
    return this.action.run(async () => {
      // The switch must not look usable while a click on it would be dropped.
      this.isOn = null;
      this.isOn = await owner.startsAtLogin();
    });
  }

  set(on: boolean): Promise<void> {
    return this.action.run(async () => {
      await owner.setStartAtLogin(on);
      this.isOn = on;
      this.isOffered = false;
    });
  }

  async offerOnce(): Promise<void> {
    if (await owner.takeLoginOffer().catch(() => false)) this.isOffered = true;
  }
}

export const login = new Login();
