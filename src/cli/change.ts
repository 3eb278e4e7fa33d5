// What `set` and `handoff` share.
import { Flags } from '@oclif/core';
import { change } from '../client/changing.js';
import { isFar } from '../protocol/address.js';
import { NexusError } from '../protocol/errors.js';
import { toLaunch } from '../protocol/launch-choices.js';
import { mergeLaunch } from '../protocol/launch-merge.js';
import { agentLine } from '../ui/agents.js';
import type { CommandContext } from './context.js';
import { overridingFlags } from './launch-flags.js';
import { showFar, terminalSize } from './launch.js';

const { on, base, worktree, 'initial-prompt': initialPrompt, ...changeable } = overridingFlags();

export const CHANGE_FLAGS = {
  ...changeable,
  name: Flags.string({ description: 'Another name.', helpValue: 'NAME' }),
  project: Flags.string({ description: 'Another project, or "" for none.', helpValue: 'PROJECT' }),
  role: Flags.string({ description: 'Another role, or "" for none.', helpValue: 'ROLE' }),
  cwd: Flags.string({ description: 'Another directory to run in.', helpValue: 'PATH' }),
  'unset-env': Flags.string({
    description: 'Drop a variable that --env has set.',
    helpValue: 'NAME',
    multiple: true,
    multipleNonGreedy: true,
  }),
};

export async function changeAgent(
  context: CommandContext,
  { agent, harness }: { agent: string; harness?: string },
  flags: { cwd?: string; 'unset-env'?: string[] },
  argv: string[] | undefined,
): Promise<void> {
  const { nexus, out } = context;
  const choices = mergeLaunch(toLaunch(flags, () => process.cwd()));
  const unsetEnv = flags['unset-env'];
  if (!harness && !argv && !unsetEnv && Object.keys(choices).length === 0)
    throw new NexusError(
      'bad_usage',
      `Say what to change, as in "nexus set ${agent} --role reviewer -- --model NAME".`,
    );
  if (isFar(agent)) (await import('./far/launch.js')).checkPlacement(choices);
  // A path on another machine goes as it was written.
  const request = { ...choices, ...(isFar(agent) && { cwd: flags.cwd }), agent, harness, argv, unsetEnv };
  const onProgress = (text: string): void => out.note(text);
  const changed = await change(nexus.calls, { ...request, terminal: terminalSize() }, { onProgress });
  if (changed.machine) await showFar(context, changed, choices.placement);
  out.print(changed, agentLine);
}
