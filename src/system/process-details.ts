// What a process runs, what it was started with, and where it works.
import { lstatSync, readlinkSync } from 'node:fs';
import { isWithin } from './paths.js';
import { hasProcfs, linesOf, procLink, procPids, ps, readProc } from './process-sources.js';

/** Empty once it has ended. */
export function commandLine(pid: number): string {
  const line = hasProcfs() ? readProc(pid, 'cmdline') : ps(['-ww', '-o', 'command=', '-p', String(pid)]).join(' ');
  return line.replaceAll('\0', ' ').trim();
}

/** Each `NAME=value` that it was started with. Outside Linux a value ends at its first space. */
export function variablesOf(pid: number): string[] {
  const words = hasProcfs()
    ? readProc(pid, 'environ').split('\0')
    : ps(['eww', '-o', 'command=', '-p', String(pid)]).flatMap((line) => line.split(' '));
  return words.filter((word) => /^\w+=/.test(word));
}

/** The processes whose working directory is this real path, or below it. */
export function pidsWorkingIn(directory: string): number[] {
  if (hasProcfs()) return procPids().filter((pid) => isWithin(directory, procLink(pid, 'cwd')));
  let pid = 0;
  return linesOf('lsof', ['-w', '-n', '-d', 'cwd', '-F', 'pn']).flatMap((line) => {
    if (line.startsWith('p')) pid = Number(line.slice(1));
    return line.startsWith('n') && isWithin(directory, line.slice(1)) ? pid : [];
  });
}

/** Whether a sandbox keeps a path from a process. False where that cannot be told, as outside Linux. */
export function isHiddenFrom(pid: number, path: string): boolean {
  const idIn = (root: string): string => {
    const stats = lstatSync(root + path, { throwIfNoEntry: false });
    return `${stats?.dev}:${stats?.ino}`;
  };
  try {
    return hasProcfs() && readlinkSync(`/proc/${pid}/root`) !== '' && idIn(`/proc/${pid}/root`) !== idIn('');
  } catch {
    return false;
  }
}
