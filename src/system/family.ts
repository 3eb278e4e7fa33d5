// Which processes are an agent's own.
import { commandLine, variablesOf } from './process-details.js';
import { isSame, listProcesses, pidsWithVariable, type ProcessEntry, type ProcessId } from './processes.js';

/** Whether a command line is that of a server which others may use. */
export type SharedTest = (commandLine: string) => boolean;

/** How tmux and screen tell a pane's processes the pid of their server. */
const PANE_OF = /^(?:TMUX=.*,(\d+),-?\d+$|STY=(\d+)\.)/;

/**
 * The given processes and all that they started. Harnesses run tools in sessions of their own, so both the process
 * tree and an inherited marker are followed. A shared server that has left the tree is left out, with all in it.
 */
export function findFamily(roots: ProcessId[], marker: string, isShared?: SharedTest): ProcessEntry[] {
  const marked = new Set(pidsWithVariable(marker));
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const given = all.filter((entry) => roots.some((root) => isSame(entry, root)));
  const family = withDescendants([...given, ...all.filter(({ pid }) => marked.has(pid))], all);
  const pids = new Set(family.map(({ pid }) => pid));
  const detached = family.filter((entry) => !pids.has(entry.parent) && !given.includes(entry));
  const servers = detached.filter(({ pid }) => isShared?.(commandLine(pid)));
  if (servers.length === 0) return family;
  const guests = new Set(withDescendants([...servers, ...detached.filter((each) => isFromPane(each, servers))], all));
  return family.filter((entry) => !guests.has(entry) || given.includes(entry));
}

function withDescendants(heads: ProcessEntry[], all: ProcessEntry[]): ProcessEntry[] {
  const found = new Set(heads);
  for (const { pid } of found)
    for (const entry of all) if (entry.parent === pid || entry.group === pid) found.add(entry);
  return [...found];
}

/** A job that someone started in a pane may have outlived its shell. */
function isFromPane({ pid }: ProcessEntry, servers: ProcessEntry[]): boolean {
  const named = variablesOf(pid).flatMap((variable) => PANE_OF.exec(variable)?.slice(1) ?? []);
  return servers.some((server) => named.includes(String(server.pid)));
}
