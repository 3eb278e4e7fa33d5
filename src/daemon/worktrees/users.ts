// Who is in a worktree.
import { basename } from 'node:path';
import { labelOf } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import { isWithin, realPath } from '../../system/paths.js';
import { commandLine, pidsWorkingIn } from '../../system/process-details.js';
import { listProcesses } from '../../system/processes.js';
import { excerpt, someOf } from '../../text/words.js';

/** An agent that is stopped lives there too, since its conversation is tied to the directory. */
export function usersOf(path: string, agents: Readonly<Descriptor>[], ignored: number[]): string[] {
  const tree = realPath(path);
  const residents = agents.filter(({ cwd, registered }) => !registered && isWithin(tree, realPath(cwd))).map(labelOf);
  if (residents.length > 0) return [`${someOf(residents)} ${residents.length === 1 ? 'lives' : 'live'} there`];
  const pids = pidsWorkingIn(tree).filter((pid) => !ignored.includes(pid));
  const all = pids.length > 0 ? listProcesses() : [];
  // Those of another request to this daemon, such as a listing, and the children of one that is named already.
  const isOurs = (pid: number): boolean => all.some((each) => each.pid === pid && each.parent === process.pid);
  const named = all
    .filter(({ pid, parent }) => pids.includes(pid) && !pids.includes(parent) && !isOurs(pid))
    .map(({ pid }) => `${pid} (${excerpt(basename(commandLine(pid).split(' ')[0] ?? ''), 30)})`);
  return named.length > 0 ? [`it is in use by process ${someOf(named)}`] : [];
}
