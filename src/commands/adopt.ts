import { Flags } from '@oclif/core';
import { NexusCommand, optionalArg } from '../cli/command.js';
import { launchFlags } from '../cli/launch-flags.js';
import { ADOPT_OPTIONS } from '../protocol/launch-options.js';
import { NexusError } from '../protocol/errors.js';
import { toLaunch } from '../protocol/launch-choices.js';
import { adoptableTable } from '../ui/adoptable.js';
import { agentLine } from '../ui/agents.js';

export class Adopt extends NexusCommand {
  static override summary = 'Take in an agent that you started by hand in tmux.';
  static override description =
    'It waits until the TUI is idle, then restarts it in the same pane, conversation and directory, with the same arguments and variables. Your shell stays behind it. With no pane, it lists what could be adopted.';
  static override examples = [
    'nexus adopt',
    'nexus adopt %3 --name ada',
    'nexus adopt work:1.0 --name bea --role reviewer',
  ];
  static override args = { pane: optionalArg('A tmux pane, such as %3, work:1.0 or {last}.') };
  static override flags = {
    name: Flags.string({ description: 'The name to give it.', helpValue: 'NAME' }),
    ...launchFlags(ADOPT_OPTIONS),
    project: Flags.string({ description: 'A project to group it under.', helpValue: 'PROJECT' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Adopt);
    if (args.pane === undefined) return this.out.print(await this.nexus.adoptable(), adoptableTable);
    const { name } = flags;
    if (name === undefined) throw new NexusError('bad_usage', 'It needs a name. Add --name NAME.');
    const options = { ...toLaunch(flags, () => process.cwd()), name };
    const onProgress = (text: string): void => this.out.note(text);
    this.out.print(await this.nexus.adopt(args.pane, options, { onProgress }), agentLine);
  }
}
