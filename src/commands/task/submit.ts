import { readBody } from '../../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../../cli/command.js';
import { BODY_FLAGS } from '../../cli/flag-specs.js';
import { afterReport } from '../../text/tasks.js';

export class TaskSubmit extends NexusCommand {
  static override summary = "Hand in a task's work, as the agent that does it.";
  static override description =
    'This is for an agent that has no nexus tools. From a reviewer it approves the work, and with --blocked it asks for changes.';
  static override examples = ['nexus task submit -m "Prices are now rounded once"'];
  static override args = { text: optionalArg('The summary.') };
  static override flags = flagsFrom({
    message: { ...BODY_FLAGS.message, description: 'The summary.' },
    stdin: BODY_FLAGS.stdin,
    blocked: { description: 'Say instead why it cannot be done.' },
  });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskSubmit);
    const text = await readBody(flags, args.text, 'summary');
    this.out.print(await (flags.blocked ? this.nexus.blockTask(text) : this.nexus.submitTask(text)), afterReport);
  }
}
