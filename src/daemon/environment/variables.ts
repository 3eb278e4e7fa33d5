// Which variables of a shell go where.
import { isHarnessMarker } from '../../harnesses/registry.js';
import { pick } from '../../system/environment.js';
import type { Environment } from '../../system/programs.js';

const OWN_MARKER = /^(NEXUS_.*|TMUX(_PANE)?)$/;
const SETTINGS = ['NEXUS_HOME', 'NEXUS_PORTABLE'];

/** These describe one terminal, desktop session or moment, so nobody misses them. */
const PASSING = new RegExp(
  `^(${[
    '_.*|(OLD)?PWD|SHLVL|PS[0-4]|PROMPT.*|LINES|COLUMNS|LS_?COLORS|MAIL|MOTD_SHOWN|HOSTNAME|INIT_CWD|npm_.*|NODE|COLOR',
    'TERM.*|COLOR(TERM|FGBG)|WINDOW.*|STY|LANG.*|LC_.*|GPG_TTY|SSH_(CLIENT|CONNECTION|TTY|AGENT_PID)|TMUX.*|NEXUS_.*',
    '(KITTY|ALACRITTY|WEZTERM|ITERM|GHOSTTY|KONSOLE|VTE|VSCODE|WT|WSL|ZELLIJ|STARSHIP|ATUIN|P9K|DIRENV|BASH_FUNC).*',
    '(GNOME|KDE|GTK|GDM|GIO|GJS|QT|DBUS|DESKTOP|SYSTEMD|XPC|MEMORY_PRESSURE).*|(WAYLAND_)?DISPLAY|XAUTHORITY|XMODIFIERS',
    'XDG_(SESSION|SEAT|VTNR|MENU|CURRENT|ACTIVATION).*|XDG_\\w+_DIRS|SESSION_MANAGER|INVOCATION_ID|JOURNAL_STREAM',
    'MANAGERPID|SECURITYSESSIONID|LaunchInstanceID|COMMAND_MODE|USER(NAME)?|LOGNAME',
  ].join('|')})$`,
);

/** A shell's environment without what marks it as a pane's or another agent's. */
export function withoutMarkers(env: Environment): Environment {
  return pick(env, (name) => SETTINGS.includes(name) || !(OWN_MARKER.test(name) || isHarnessMarker(name)));
}

/** The little of an environment that may go on disk: a few paths, and the names of the rest. */
export function storable(env: Environment, configVariables: string[]): { shellEnv: Environment; shellNames: string[] } {
  return {
    shellEnv: pick(env, (name) => name === 'PATH' || name === 'SHELL' || configVariables.includes(name)),
    shellNames: Object.keys(env).sort(),
  };
}

/** Those of the names that the environment lacks, and that could matter. */
export function missingFrom(env: Environment, names: string[] | null): string[] {
  return (names ?? []).filter((name) => !Object.hasOwn(env, name) && !PASSING.test(name));
}
