import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, optionalArg } from '../cli/command.js';
import { actOnOneOrAll } from '../cli/one-or-all.js';

export class Stop extends NexusCommand {
  static override summary = "End an agent's processes, and keep its conversation.";
  static override description = 'Mail that is queued already waits. A new message, attach or resume revives the agent.';
  static override examples = ['nexus stop ada', 'nexus stop --all'];
  static override args = { agent: optionalArg(AGENT) };
  static override flags = { all: Flags.boolean({ description: 'Stop every agent.', default: false }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Stop);
    await actOnOneOrAll(this, { ...args, ...flags }, (agent) => this.nexus.stop(agent), 'did not stop');
  }
}
