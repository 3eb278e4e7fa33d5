import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { actOnEach, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';

export class Stop extends NexusCommand {
  static override summary = "End an agent's processes, and keep its conversation.";
  static override description = 'Mail that is queued already waits. A new message, attach or resume revives the agent.';
  static override examples = ['nexus stop ada bea', 'nexus stop --project shop', 'nexus stop --all'];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = { ...PROJECT_FLAG, all: Flags.boolean({ description: 'Stop every agent.', default: false }) };

  async run(): Promise<void> {
    await actOnEach(this, await this.parse(Stop), { act: (agent) => this.nexus.stop(agent), failure: 'did not stop' });
  }
}
