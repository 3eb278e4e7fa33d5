import { basename } from 'node:path';
import { Flags } from '@oclif/core';
import { NexusCommand, optionalArg } from '../cli/command.js';

export class Autocomplete extends NexusCommand {
  static override summary = 'Print the completion script for a shell.';
  static override description =
    "Put an example's line in ~/.bashrc, or in ~/.zshrc after compinit. It completes commands, flags, harnesses and the names of agents.";
  static override examples = ['eval "$(nexus autocomplete bash)"', 'eval "$(nexus autocomplete zsh)"'];
  static override args = { shell: optionalArg('bash or zsh. Default: your login shell.') };
  static override flags = {
    words: Flags.string({ description: 'The line so far, a word to a line. The scripts pass this.', hidden: true }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Autocomplete);
    const { complete, completionScript } = await import('../cli/completion.js');
    if (flags.words === undefined)
      this.out.print(completionScript(args.shell ?? basename(process.env.SHELL ?? '')), String);
    else
      this.out.print(complete(this.config.commands, this.nexus.calls.caller.home, flags.words.split('\n')), (found) =>
        found.join('\n'),
      );
  }
}
