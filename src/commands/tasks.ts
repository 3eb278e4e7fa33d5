import { flagsFrom, NexusCommand } from '../cli/command.js';
import { listTasks } from '../cli/tasks.js';
import { TASK_STATES } from '../protocol/choices.js';

export class Tasks extends NexusCommand {
  static override summary = 'List the open tasks.';
  static override description = 'With no flag, a long queue is shortened to a count.';
  static override hiddenAliases = ['task:list'];
  static override examples = ['nexus tasks', 'nexus tasks --all', 'nexus tasks --state review --json'];
  static override flags = flagsFrom({
    all: { description: 'List the tasks that have ended too.' },
    state: { description: 'Only those in this state.', value: 'STATE', options: TASK_STATES },
  });

  async run(): Promise<void> {
    const { all, state } = (await this.parse(Tasks)).flags;
    await listTasks(this, { all, state });
  }
}
