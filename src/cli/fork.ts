import { fork as forkAgent } from '../client/launching.js';
import { isFar } from '../protocol/address.js';
import { NexusError } from '../protocol/errors.js';
import { toLaunch } from '../protocol/launch-choices.js';
import type { CommandContext } from './context.js';
import { followStart, terminalSize } from './launch.js';

const SLOW =
  'Still at it. Ctrl-C calls off a fork that "nexus members" does not list yet, and leaves one that it does.';

/** In `fork ada --worktree fix/cart`, the branch would be taken for a second agent. */
export function checkBranchIsJoined([first = '-', ...rest]: string[]): void {
  const word = rest.includes('--worktree') ? rest[rest.indexOf('--worktree') + 1] : undefined;
  if (!first.startsWith('-') && word && !word.startsWith('-'))
    throw new NexusError('bad_usage', `To name the worktree's branch, write --worktree=${word}.`);
}

export async function fork(
  context: CommandContext,
  agent: string,
  flags: { name: string; detach: boolean; cwd?: string },
  argv: string[] | undefined,
): Promise<void> {
  const { name, detach, cwd } = flags;
  const choices = toLaunch(flags, () => process.cwd());
  if (isFar(agent)) (await import('./far/launch.js')).checkPlacement(choices);
  // A path on another machine goes as it was written.
  const request = { ...choices, ...(isFar(agent) && { cwd }), agent, name, argv, terminal: terminalSize() };
  await followStart(context, (watch) => forkAgent(context.nexus.calls, request, watch), {
    detach,
    placement: choices.placement,
    slowNote: SLOW,
  });
}
