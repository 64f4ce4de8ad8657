// The demo's act on Keylend's own settings: a fault is found, and everything is disconnected.

export async function usingSettings({ stage, main, shoot }) {
  stage.json("source add sample");
  stage.json("connect cursor");
  stage.json("pause");
  await main.click("Something's wrong?");
  await shoot(main, "doctor", "your attention");
  await main.click("Keylend settings");
  await shoot(main, "settings", "Start at login");
  await main.click("Disconnect everything…");
  await shoot(main, "disconnect", "None of your data is erased");
  await main.click("Disconnect");
  await shoot(main, "disconnected", "Everything is disconnected");
}
