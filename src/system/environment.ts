import type { Environment } from './programs.js';

const IMPERSONAL =
  /^(HOME|USER|LOGNAME|SHELL|PATH|TERM|TZ|TMPDIR|TMUX_TMPDIR|LANG|LC_\w+|XDG_\w+|NEXUS_(HOME|PORTABLE))$/;
/** What tmux needs to run and to read tmux.conf, and what the user's own panes need and no profile sets again. */
const DESKTOP = new Set([
  ...['EDITOR', 'VISUAL', 'ZDOTDIR', 'TMUX_PLUGIN_MANAGER_PATH'],
  ...['COLORTERM', 'TERMINFO', 'TERMINFO_DIRS', 'LANGUAGE', 'LOCALE_ARCHIVE', 'LOCPATH', 'LD_LIBRARY_PATH'],
  ...['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'WSL_DISTRO_NAME', 'WSL_INTEROP'],
]);

/** What describes the user and the machine, and so may go to a process that serves every project. */
export function impersonal(env: NodeJS.ProcessEnv): Environment {
  return pick(env, isImpersonal);
}

export function isImpersonal(name: string): boolean {
  return IMPERSONAL.test(name) || DESKTOP.has(name);
}

export function pick(env: NodeJS.ProcessEnv, keeps: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && keeps(name)),
  ) as Environment;
}

export function mapValues(env: Environment, change: (value: string, name: string) => string): Environment {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, change(value, name)]));
}
