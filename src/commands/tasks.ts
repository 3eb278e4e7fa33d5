import { flagsFrom, NexusCommand } from '../cli/command.js';
import { listTasks } from '../cli/tasks.js';
import { TASK_STATES } from '../protocol/choices.js';

export class Tasks extends NexusCommand {
  static override summary = 'List the open tasks.';
  static override description = 'With no flag, a long queue is cut short, and counted.';
  static override hiddenAliases = ['task:list', 'task:ls'];
  static override examples = ['nexus tasks', 'nexus tasks --all', 'nexus tasks --state review --json'];
  static override flags = flagsFrom({
    all: { description: 'Those that have ended too.' },
    state: { description: 'Only those in this state.', value: 'STATE', options: TASK_STATES },
  });

  async run(): Promise<void> {
    const { all, state } = (await this.parse(Tasks)).flags;
    await listTasks(this, { all, state });
  }
}
