import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';

export class Register extends NexusCommand {
  static override summary = 'Let a program of your own join as an agent, and print its token.';
  static override description =
    'With the token in NEXUS_TOKEN, commands act as that agent, and "nexus listen" takes its mail. Registering again keeps its mail and replaces the token.';
  static override examples = ['export NEXUS_TOKEN=$(nexus register --name ci)'];
  static override flags = {
    name: Flags.string({ description: 'Its name.', helpValue: 'NAME', required: true }),
    harness: Flags.string({ description: 'What to call its kind. Default: other.', helpValue: 'ID' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Register);
    this.out.print(await this.nexus.register(flags.name, flags.harness), ({ token }) => token);
  }
}
