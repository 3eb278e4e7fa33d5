// What a process has open.
import { readdirSync } from 'node:fs';
import { hasProcfs, lsofNames, procLink, readProc } from './process-sources.js';

const LISTENING = '0A';

export function openFiles(pid: number): string[] {
  if (!hasProcfs()) return lsofNames(['-p', `${pid}`]);
  try {
    return readdirSync(`/proc/${pid}/fd`).map((fd) => procLink(pid, `fd/${fd}`));
  } catch {
    return [];
  }
}

/** The TCP ports of IPv4 that are listened on where this process runs: by itself, and by any. */
export function listeningPorts(pid: number): { own: number[]; all: number[] } {
  if (!hasProcfs()) {
    const ports = (only: string[]): number[] =>
      lsofNames([...only, '-i4TCP', '-sTCP:LISTEN']).map((name) => Number(name.split(':').at(-1)));
    return { own: ports(['-a', '-p', `${pid}`]), all: ports([]) };
  }
  const files = openFiles(pid);
  const sockets = readProc(pid, 'net/tcp')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING);
  const portOf = (fields: string[]): number => Number.parseInt(fields[1]?.split(':')[1] ?? '', 16);
  return { own: sockets.filter((each) => files.includes(`socket:[${each[9]}]`)).map(portOf), all: sockets.map(portOf) };
}
