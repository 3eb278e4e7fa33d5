import { NexusCommand } from '../../cli/command.js';
import { nexusScript } from '../../install/build.js';
import type { Environment } from '../../system/programs.js';

export class TmuxInit extends NexusCommand {
  static override summary = 'Print the lines that add Nexus to tmux.conf.';
  static override description =
    'They add a status segment, a popup to pick an agent, and a key that goes to the next agent that needs you. The file to add them to is named on stderr.';
  static override examples = ['nexus tmux init', 'nexus tmux init >> ~/.config/tmux/tmux.conf'];

  async run(): Promise<void> {
    await this.parse(TmuxInit);
    const { tmuxInitLines } = await import('../../backends/tmux/init.js');
    this.out.print(tmuxInitLines([process.execPath, nexusScript()]), (lines) => lines.join('\n'));
    const { readSetup } = await import('../../backends/tmux/setup.js');
    const { whereToAdd } = await import('../../backends/tmux/advice.js');
    this.out.note(whereToAdd(await readSetup(process.env as Environment)));
  }
}
