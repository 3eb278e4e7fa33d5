import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { showDiff } from '../cli/tasks.js';

export class DiffCommand extends NexusCommand {
  static override summary = 'Show the work of a task, or of an agent with a worktree.';
  static override description =
    'It goes through your own git and pager, and includes uncommitted work. Of a task that has been submitted, it shows the commit that would land.';
  static override examples = ['nexus diff t_1', 'nexus diff ada --stat'];
  static override args = { work: requiredArg("A task's id, or an agent's name.") };
  static override flags = flagsFrom({ stat: { description: 'Only the files, and how much each has changed.' } });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(DiffCommand);
    await showDiff(this, args.work, flags.stat === true);
  }
}
