import { flagsFrom, NexusCommand, optionalArg } from '../../cli/command.js';
import { durationFlag } from '../../cli/duration.js';
import { DM_FLAGS } from '../../cli/flag-specs.js';
import { taskLine } from '../../ui/tasks.js';

export class TaskWait extends NexusCommand {
  static override summary = 'Wait until tasks can go no further without you.';
  static override description = 'It exits 1 if one of them is stuck, and 4 at the timeout.';
  static override examples = ['nexus task wait', 'nexus task wait t_1 t_2 --timeout 1h'];
  static override strict = false;
  static override args = { task: optionalArg('The id of one task, or of several. Default: all that are open.') };
  static override flags = flagsFrom({ timeout: DM_FLAGS.timeout });

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(TaskWait);
    const waiting = this.nexus.waitTasks(argv.map(String), { timeoutMs: durationFlag('timeout', flags.timeout) });
    const tasks = await this.out.noteIfSlow('Still waiting. "nexus top" shows how it goes.', waiting);
    this.out.print(tasks, (all, paint) => all.map((task) => taskLine(task, paint)).join('\n') || 'No task is open.');
    if (tasks.some(({ state }) => state === 'stuck')) process.exitCode = 1;
  }
}
