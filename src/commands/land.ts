import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { land } from '../cli/tasks.js';

export class Land extends NexusCommand {
  static override summary = "Merge a task's work into your branch, if the check passes.";
  static override description =
    'It also takes an agent that has a worktree. A conflict or a failed check goes back to the author. The command waits, and exits 1 unless all the work has landed or been published. Ctrl-C ends the wait, but not the landing.';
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
