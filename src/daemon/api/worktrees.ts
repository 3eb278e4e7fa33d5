import { basename } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import type { Pruned } from '../../protocol/worktree.js';
import { isSamePlace } from '../../system/paths.js';
import { didYouMean } from '../../text/suggest.js';
import { releaseWorktree } from '../agents/removal.js';
import { withoutMarkers } from '../environment/variables.js';
import { pruneScratches } from '../tasks/prune.js';
import { Git } from '../worktrees/git.js';
import type { Holding } from '../worktrees/holdings.js';
import { shellOf, type Handlers } from './call.js';

export const worktreeHandlers: Handlers<'worktrees' | 'prune'> = {
  worktrees: (_, { daemon, connection }) => daemon.worktrees.list(new Git('/', withoutMarkers(connection.env))),

  async prune({ names, force }, call) {
    const { daemon, connection, by, emit } = call;
    const all = daemon.worktrees.holdings.all();
    const chosen = names.length > 0 ? names.map((name) => findUnowned(all, name)) : all.filter(({ agent }) => !agent);
    const pruned: Pruned[] = [];
    for (const holding of new Set(chosen)) {
      // Ctrl-C stops it before the next.
      connection.signal.throwIfAborted();
      const { path, branch } = holding.worktree;
      const onProgress = (text: string): void => emit({ notice: `${basename(path)}: ${text}` });
      const removed = await releaseWorktree(daemon, holding, {
        by,
        env: connection.env,
        shell: shellOf(call),
        force,
        onProgress,
      });
      if (removed.worktreeKept === null) daemon.log.info(`${by.label} pruned ${path}`);
      pruned.push({ name: basename(path), path, branch, ...removed });
    }
    if (names.length > 0) return pruned;
    return [...pruned, ...(await pruneScratches(daemon, force, (notice) => emit({ notice })))];
  },
};

/** By the name of its folder, its path or its branch. */
function findUnowned(all: Holding[], wanted: string): Holding {
  const named = all.filter(
    ({ worktree: { path } }) => basename(path) === wanted || (wanted.startsWith('/') && isSamePlace(path, wanted)),
  );
  const [found, another] = named.length > 0 ? named : all.filter(({ worktree }) => worktree.branch === wanted);
  if (another)
    throw new NexusError('bad_usage', `Several worktrees are on ${wanted}. Give the name from "nexus worktrees".`);
  if (found?.agent) {
    const { label } = found.agent;
    throw new NexusError('not_possible', `${wanted} is the worktree of ${label}. It goes with "nexus rm ${label}".`);
  }
  if (found) return found;
  const hint = didYouMean(
    wanted,
    all.map(({ worktree }) => basename(worktree.path)),
  );
  throw new NexusError(
    'no_such_worktree',
    `There is no worktree ${JSON.stringify(wanted)}.${hint} "nexus worktrees" lists them.`,
  );
}
