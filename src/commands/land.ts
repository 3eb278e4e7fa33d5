import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { land } from '../cli/tasks.js';

export class Land extends NexusCommand {
  static override summary = 'Check and land tasks, or the work of agents with worktrees.';
  static override description =
    'It waits, and exits 1 unless all of them have landed or been published. A conflict or a failed check goes back to the author. Ctrl-C ends the wait, and not the landing.';
  static override examples = ['nexus land t_1', 'nexus land t_2 t_3 ada', 'nexus land t_1 --commit 4f2a9c1'];
  static override strict = false;
  static override args = { work: requiredArg("A task's id or an agent's name, or several.") };
  static override flags = flagsFrom({
    commit: { description: 'Only if this is still the commit that would land.', value: 'COMMIT' },
  });

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Land);
    await land(this, argv.map(String), flags.commit);
  }
}
