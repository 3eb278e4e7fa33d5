import { flagsFrom, NexusCommand, requiredArg, TASK } from '../../cli/command.js';
import { taskLine } from '../../ui/tasks.js';

export class TaskRetry extends NexusCommand {
  static override summary = 'Go on with a task that is stuck, held or cancelled.';
  static override description = 'It keeps its branch.';
  static override examples = ['nexus task retry t_1', 'nexus task retry t_1 --harness codex'];
  static override args = { task: requiredArg(TASK) };
  static override flags = flagsFrom({
    harness: { description: 'Give it to a new agent of this harness, with the files as they are.', value: 'HARNESS' },
    budget: { description: 'What it may spend in all, with what it has spent so far.', value: 'AMOUNT' },
  });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskRetry);
    this.out.print(await this.nexus.retryTask(args.task, flags), taskLine);
  }
}
