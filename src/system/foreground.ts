// The job that has a terminal's keyboard, and how its processes were started.
import { basename } from 'node:path';
import { commandLine, variablesOf } from './process-details.js';
import { hasProcfs, lsofNames, procLink, ps, readProc } from './process-sources.js';
import type { ProcessEntry } from './processes.js';
import type { Environment } from './programs.js';

const SHELL = /^-?(ba|z|fi|da|a|k|mk|ok|ya|c|tc)?sh$/;
const NAMESPACES = ['mnt', 'net', 'pid', 'user'];

/** The process group in the foreground of the terminal that a process is on. */
export function foregroundGroup(pid: number): number | undefined {
  const stat = hasProcfs() ? readProc(pid, 'stat') : '';
  const group = hasProcfs()
    ? stat.slice(stat.lastIndexOf(')') + 2).split(' ')[5]
    : ps(['-o', 'tpgid=', '-p', `${pid}`])[0];
  return Number(group) > 0 ? Number(group) : undefined;
}

/** Outside Linux it is split at every space. */
export function argvOf(pid: number): string[] {
  return hasProcfs() ? readProc(pid, 'cmdline').split('\0').slice(0, -1) : commandLine(pid).split(' ');
}

/** Outside Linux a value ends where a word of it looks like another variable. */
export function environmentOf(pid: number): Environment {
  const printed = (): string =>
    ps(['eww', '-o', 'command=', '-p', `${pid}`])
      .join('\n')
      .trim();
  const variables = hasProcfs()
    ? variablesOf(pid)
    : printed()
        .slice(commandLine(pid).length)
        .split(/ (?=\w+=)/);
  return Object.fromEntries(variables.filter(Boolean).map((each) => each.split(/=(.*)/s, 2) as [string, string]));
}

/** Empty if it cannot be told. */
export function directoryOf(pid: number): string {
  return hasProcfs() ? procLink(pid, 'cwd') : (lsofNames(['-a', '-p', `${pid}`, '-d', 'cwd'])[0] ?? '');
}

/** Its effective user id. */
export function ownerOf(pid: number): number {
  const uid = hasProcfs()
    ? /^Uid:\s+\d+\s+(\d+)/m.exec(readProc(pid, 'status'))?.[1]
    : ps(['-o', 'uid=', '-p', `${pid}`])[0];
  return Number.parseInt(uid ?? '');
}

export function isShell([program = '']: string[]): boolean {
  return SHELL.test(basename(program));
}

/** A shell that takes its commands from its terminal, unlike one that runs a script or `-c`. */
export function isInteractiveShell({ pid, group }: ProcessEntry): boolean {
  const argv = argvOf(pid);
  const isOption = (word: string, at: number): boolean =>
    /^[-+]/.test(word) ? !/^(-\w*c|--command.*)$/.test(word) : /^(--rcfile|--init-file|[-+]o)$/i.test(argv[at] ?? '');
  return pid === group && isShell(argv) && argv.slice(1).every(isOption);
}

/** Whether a process sees other files, networks or processes than another does. Only Linux shows this. */
export function isConfined(pid: number, than: number): boolean {
  return hasProcfs() && NAMESPACES.some((kind) => procLink(pid, `ns/${kind}`) !== procLink(than, `ns/${kind}`));
}
