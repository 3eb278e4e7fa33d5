import { flagsFrom, NexusCommand } from '../cli/command.js';
import { GROUP_FLAGS } from '../cli/flag-specs.js';
import { members } from '../cli/members.js';

export class Members extends NexusCommand {
  static override summary = 'List the agents, offline ones too.';
  static override examples = ['nexus members', 'nexus ls --project shop --json'];
  static override aliases = ['ls'];
  static override flags = flagsFrom(GROUP_FLAGS);

  async run(): Promise<void> {
    const { flags } = await this.parse(Members);
    await members(this, flags);
  }
}
