import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { actOnEach, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';

export class Resume extends NexusCommand {
  static override summary = 'Lift a pause or a hold, and revive the agent.';
  static override description = 'It lifts a pause, a provider limit and a hold at the hop limit. It does not attach.';
  static override examples = ['nexus resume ada bea', 'nexus resume --project shop', 'nexus resume --all'];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = {
    ...PROJECT_FLAG,
    all: Flags.boolean({ description: 'Resume every agent.', default: false }),
  };

  async run(): Promise<void> {
    await actOnEach(this, await this.parse(Resume), {
      act: (agent, onProgress) => this.nexus.resume(agent, { onProgress }),
      failure: 'did not come back',
    });
  }
}
