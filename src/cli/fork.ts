import { fork as forkAgent } from '../client/launching.js';
import { isFar } from '../protocol/address.js';
import { toLaunch } from '../protocol/launch-choices.js';
import type { CommandContext } from './context.js';
import { followStart, terminalSize } from './launch.js';

const SLOW =
  'Still at it. Ctrl-C calls off a fork that "nexus members" does not list yet, and leaves one that it does.';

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
