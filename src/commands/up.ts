import { Flags } from '@oclif/core';
import { NexusCommand, optionalArg, TEAM_FILE } from '../cli/command.js';

export class Up extends NexusCommand {
  static override summary = 'Start the agents of a team file, or bring them back.';
  static override description =
    'The whole file is checked first. Agents that run are left alone, and one whose entry has changed is reported.';
  static override examples = ['nexus up', 'nexus up --apply', 'nexus up teams/review.toml'];
  static override args = { file: optionalArg(TEAM_FILE) };
  static override flags = {
    apply: Flags.boolean({
      description: 'Give agents their changed entries, as "nexus set" does. Another harness is a handoff.',
    }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Up);
    const { bringUp } = await import('../cli/team/up.js');
    await bringUp(this, args.file, flags);
  }
}
