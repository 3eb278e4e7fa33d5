import type { Environment } from './programs.js';

const IMPERSONAL =
  /^(HOME|USER|LOGNAME|SHELL|PATH|TERM|TZ|TMPDIR|TMUX_TMPDIR|LANG|LC_\w+|XDG_\w+|NEXUS_(HOME|PORTABLE))$/;

/** What describes the user and the machine, and so may go to a process that serves every project. */
export function impersonal(env: NodeJS.ProcessEnv): Environment {
  return pick(env, (name) => IMPERSONAL.test(name));
}

export function pick(env: NodeJS.ProcessEnv, keeps: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && keeps(name)),
  ) as Environment;
}
