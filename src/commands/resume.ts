import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { launchFlags } from '../cli/launch-flags.js';
import { actOnEach, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';
import { toLaunch } from '../protocol/launch-choices.js';

export class Resume extends NexusCommand {
  static override summary = 'Let a paused, held or stopped agent go on.';
  static override description =
    'It lifts a pause, a provider limit and a hold at the hop limit, and revives an offline agent. It does not attach. To go on past a budget, give a higher one.';
  static override examples = ['nexus resume ada bea', 'nexus resume --project shop', 'nexus resume ada --budget 2M'];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = {
    ...PROJECT_FLAG,
    ...launchFlags(['budget', 'dailyBudget']),
    all: Flags.boolean({ description: 'Resume every agent.', default: false }),
  };

  async run(): Promise<void> {
    const parsed = await this.parse(Resume);
    const { budget, dailyBudget } = toLaunch(parsed.flags, () => '.');
    await actOnEach(this, parsed, {
      act: (agent, onProgress) => this.nexus.resume(agent, { onProgress, budget, dailyBudget }),
      failure: 'did not come back',
    });
  }
}
