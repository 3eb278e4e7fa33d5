import { Flags } from '@oclif/core';
import { readBody } from '../../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../../cli/command.js';
import { BODY_FLAGS } from '../../cli/flag-specs.js';
import { taskLine } from '../../ui/tasks.js';

export class TaskAdd extends NexusCommand {
  static override summary = 'Add a task, for a fresh agent in a worktree of its own.';
  static override description =
    'It runs by the [work] table of nexus.toml, and ends as a commit that has passed your check, or says why not. The first line of its text is its title.';
  static override examples = [
    'nexus task add "Round prices once, after tax"',
    'nexus task add "Show the rounded total" --after t_1 --harness codex',
    'nexus task add --no-code "Why is the cart slow?"',
  ];
  static override args = { text: optionalArg('What is to be done.') };
  static override flags = {
    after: Flags.string({
      description: 'Start once that task has landed. May be given several times.',
      helpValue: 'ID',
      multiple: true,
      multipleNonGreedy: true,
    }),
    ...flagsFrom({
      message: { ...BODY_FLAGS.message, description: 'The same text, where it may look like a flag.' },
      stdin: BODY_FLAGS.stdin,
      harness: { description: "In place of the team file's.", value: 'HARNESS' },
      check: { description: "A shell command, in place of the team file's check.", value: 'COMMAND' },
      budget: {
        description: 'What all its agents may spend: tokens such as 2M, or cost such as 5usd.',
        value: 'AMOUNT',
      },
      'no-code': { description: 'Its result is its summary, and nothing lands.' },
      key: { description: 'Add only once: the same key again returns the first task.', value: 'KEY' },
    }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskAdd);
    const { after, harness, check, budget, key, 'no-code': noCode } = flags;
    const text = await readBody(flags, args.text, 'task');
    this.out.print(await this.nexus.addTask(text, { after, harness, check, budget, key, noCode }), taskLine);
  }
}
