// Installing and removing Keylend as each system does. `home` is a scratch folder, for those that allow a choice.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const run = (program, args, options) => execFileSync(program, args, { stdio: "inherit", ...options });
const asRoot = (...words) => (process.getuid() === 0 ? run(words[0], words.slice(1)) : run("sudo", words));

function linux(installer) {
  return {
    folder: "/usr/bin",
    usualPlace: "/usr/bin/keylend",
    extras: [
      "/usr/share/applications/Keylend.desktop",
      "/usr/share/icons/hicolor/128x128/apps/keylend-desktop.png",
      "/usr/share/bash-completion/completions/keylend",
      "/usr/share/zsh/vendor-completions/_keylend",
      "/usr/share/fish/vendor_completions.d/keylend.fish",
    ],
    install: () => asRoot("dpkg", "--install", installer),
    remove: () => asRoot("dpkg", "--purge", "keylend"),
  };
}

function darwin(installer, home) {
  const app = join(home, "Applications/Keylend.app");
  const remove = () => rmSync(app, { recursive: true, force: true });
  const volume = "/Volumes/Keylend smoke test";
  function mounted(work) {
    run("hdiutil", ["attach", installer, "-nobrowse", "-mountpoint", volume]);
    try {
      return work(join(volume, "Keylend.app"));
    } finally {
      run("hdiutil", ["detach", volume, "-force"]);
    }
  }
  return {
    folder: join(app, "Contents/MacOS"),
    usualPlace: "/Applications/Keylend.app",
    extras: [join(app, "Contents/Info.plist"), join(app, "Contents/Resources/icon.icns")],
    mounted,
    install() {
      // As the Finder replaces an app.
      remove();
      mkdirSync(app, { recursive: true });
      mounted((original) => run("ditto", [original, app]));
    },
    remove,
  };
}

function win32(installer, home) {
  const folder = join(home, "Keylend");
  // NSIS takes the rest of the line as the folder, and allows no quotes around it.
  const silently = (program, place) => run(program, ["/S", place], { windowsVerbatimArguments: true, argv0: "setup" });
  return {
    folder,
    usualPlace: join(process.env.LOCALAPPDATA, "Keylend/keylend.exe"),
    extras: [],
    install: () => silently(installer, `/D=${folder}`),
    // Without `_?=`, the uninstaller returns before it has finished.
    remove: () => silently(join(folder, "uninstall.exe"), `_?=${folder}`),
  };
}

export const thisSystem = { linux, darwin, win32 }[process.platform];
