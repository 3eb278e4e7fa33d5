import { NexusCommand, requiredArg, TASK } from '../../cli/command.js';
import { taskLine } from '../../ui/tasks.js';

export class TaskCancel extends NexusCommand {
  static override summary = 'End a task and its agent, and keep its branch.';
  static override description = 'A worktree with uncommitted work stays too. Tasks that come after it are then stuck.';
  static override examples = ['nexus task cancel t_1'];
  static override args = { task: requiredArg(TASK) };

  async run(): Promise<void> {
    const { args } = await this.parse(TaskCancel);
    this.out.print(await this.nexus.cancelTask(args.task), taskLine);
  }
}
