import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { launchFlags } from '../cli/launch-flags.js';
import { actOnEach, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';
import { toLaunch } from '../protocol/launch-choices.js';
import { UNATTENDED_OPTIONS } from '../protocol/launch-options.js';

export class Resume extends NexusCommand {
  static override summary = 'Lift a pause or a hold, and revive the agent.';
  static override description =
    'It lifts a pause, a provider limit and a hold at the hop limit. It does not attach. Its options change those of the agent from now on, as to raise a budget.';
  static override examples = ['nexus resume ada bea', 'nexus resume --project shop', 'nexus resume ada --budget 2M'];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = {
    ...PROJECT_FLAG,
    ...launchFlags(UNATTENDED_OPTIONS),
    all: Flags.boolean({ description: 'Resume every agent.', default: false }),
  };

  async run(): Promise<void> {
    const parsed = await this.parse(Resume);
    const { onLimit, sleepAfter, budget, dailyBudget } = toLaunch(parsed.flags, () => '.');
    await actOnEach(this, parsed, {
      act: (agent, onProgress) => this.nexus.resume(agent, { onProgress, onLimit, sleepAfter, budget, dailyBudget }),
      failure: 'did not come back',
    });
  }
}
