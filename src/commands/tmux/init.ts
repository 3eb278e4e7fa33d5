import { NexusCommand } from '../../cli/command.js';
import { distPath } from '../../install/build.js';

export class TmuxInit extends NexusCommand {
  static override summary = 'Print lines for tmux.conf: a status segment, a popup picker and a jump key.';
  static override examples = ['nexus tmux init >> ~/.tmux.conf'];

  async run(): Promise<void> {
    await this.parse(TmuxInit);
    const { tmuxInitLines } = await import('../../backends/tmux/init.js');
    this.out.print(tmuxInitLines([process.execPath, distPath('..', 'bin', 'nexus.cjs')]), (lines) => lines.join('\n'));
  }
}
