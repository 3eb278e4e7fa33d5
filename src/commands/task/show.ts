import { NexusCommand, requiredArg, TASK } from '../../cli/command.js';
import { taskSheet } from '../../ui/tasks.js';

export class TaskShow extends NexusCommand {
  static override summary = 'Show one task, and what it waits for.';
  static override examples = ['nexus task show t_1'];
  static override args = { task: requiredArg(TASK) };

  async run(): Promise<void> {
    const { args } = await this.parse(TaskShow);
    this.out.print(await this.nexus.task(args.task), taskSheet);
  }
}
