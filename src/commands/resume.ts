import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, optionalArg } from '../cli/command.js';
import { actOnOneOrAll } from '../cli/one-or-all.js';

export class Resume extends NexusCommand {
  static override summary = 'Lift a pause or a hold, and revive the agent.';
  static override description = 'It lifts a pause, a provider limit and a hold at the hop limit. It does not attach.';
  static override examples = ['nexus resume ada', 'nexus resume --all'];
  static override args = { agent: optionalArg(AGENT) };
  static override flags = { all: Flags.boolean({ description: 'Resume every agent.', default: false }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Resume);
    const watch = flags.all ? {} : { onProgress: (text: string) => this.out.note(text) };
    await actOnOneOrAll(this, { ...args, ...flags }, (agent) => this.nexus.resume(agent, watch), 'did not come back');
  }
}
