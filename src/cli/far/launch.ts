import { backendFor } from '../../backends/registry.js';
import { counterpartOf } from '../../client/far-launch.js';
import type { Params } from '../../protocol/daemon-api.js';
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import type { Environment } from '../../system/programs.js';

/** The other machine never hears of a placement, so what a local launch would refuse is refused here. */
export function checkPlacement({ placement, mode }: Pick<Params<'launch'>, 'placement' | 'mode'>): void {
  if (!placement) return;
  if (mode === 'headless')
    throw new NexusError('bad_usage', `A headless agent has no terminal to place. Drop --headless or --${placement}.`);
  backendFor('tmux').choosePlace({ placement, env: process.env as Environment });
}

/** A shell puts the local home in place of a bare "~" before Nexus sees it. */
export function withTildeHint(error: unknown, { cwd }: Params<'launch'>): unknown {
  const meant = cwd.startsWith('/') ? counterpartOf(cwd, process.env.HOME) : cwd;
  if (meant === cwd || !messageOf(error).includes(cwd)) return error;
  const hint = `For a path under that machine's home, quote the "~": --cwd '${meant}'`;
  return new NexusError(toNexusError(error).code, `${messageOf(error)}\n${hint}`);
}
