import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';

export class Register extends NexusCommand {
  static override summary = 'Let a program of your own join as an agent.';
  static override description =
    'It prints a token. With that in NEXUS_TOKEN, commands act as the agent, and "nexus listen" takes its messages. Registering again keeps its messages and replaces the token.';
  static override examples = ['export NEXUS_TOKEN=$(nexus register --name ci)'];
  static override flags = {
    name: Flags.string({ description: 'Its name.', helpValue: 'NAME', required: true }),
    harness: Flags.string({ description: 'The harness that lists show for it. Default: other.', helpValue: 'HARNESS' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Register);
    this.out.print(await this.nexus.register(flags.name, flags.harness), ({ token }) => token);
  }
}
