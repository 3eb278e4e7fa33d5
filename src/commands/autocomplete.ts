import { basename } from 'node:path';
import { Flags } from '@oclif/core';
import { NexusCommand, optionalArg } from '../cli/command.js';

export class Autocomplete extends NexusCommand {
  static override summary = 'Print the completion script for a shell.';
  static override description =
    "Put an example's line in ~/.bashrc, in ~/.zshrc after compinit, or in ~/.config/fish/config.fish. It completes commands, flags, agents, tasks, machines, scopes and harnesses.";
  static override examples = [
    'eval "$(nexus autocomplete bash)"',
    'eval "$(nexus autocomplete zsh)"',
    'nexus autocomplete fish | source',
  ];
  static override args = { shell: optionalArg('bash, zsh or fish. Default: your login shell.') };
  static override flags = {
    words: Flags.string({ description: 'The line so far, a word to a line. The scripts pass this.', hidden: true }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Autocomplete);
    if (flags.words === undefined) {
      const { completionScript } = await import('../cli/completion/scripts.js');
      return this.out.print(completionScript(args.shell ?? basename(process.env.SHELL ?? '')), String);
    }
    const { complete } = await import('../cli/completion/complete.js');
    const { home } = this.nexus.calls.caller;
    const found = complete(this.config.commands, home, flags.words.split('\n'), args.shell !== undefined);
    this.out.print(found, (lines) => lines.join('\n'));
  }
}
