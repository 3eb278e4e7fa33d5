import { Flags } from '@oclif/core';
import { readBody } from '../../cli/body.js';
import { flagsFrom, NexusCommand, optionalArg } from '../../cli/command.js';
import { BODY_FLAGS } from '../../cli/flag-specs.js';
import { addedLine } from '../../ui/tasks.js';

export class TaskAdd extends NexusCommand {
  static override summary = 'Add a task, which a new agent does in its own worktree.';
  static override description =
    'The task ends as a commit that has passed your check, or says why it could not. The first line of the text is its title. The [work] table of nexus.toml says how tasks run; "nexus init" writes it.';
  static override examples = [
    'nexus task add "Round prices once, after tax"',
    'nexus task add "Show the rounded total" --after t_1 --harness codex',
    'nexus task add "Profile the checkout" --on box',
    'nexus task add --no-code "Why is the cart slow?"',
  ];
  static override args = { text: optionalArg('What is to be done.') };
  static override flags = {
    after: Flags.string({
      description: 'Start once that task has landed. May be given several times.',
      helpValue: 'TASK',
      multiple: true,
      multipleNonGreedy: true,
    }),
    ...flagsFrom({
      message: {
        ...BODY_FLAGS.message,
        description: 'The text, in place of the argument. Use this if it starts with a dash.',
      },
      stdin: BODY_FLAGS.stdin,
      harness: { description: 'The harness that works on it. Default: that of nexus.toml.', value: 'HARNESS' },
      on: {
        description: 'The machine that its agent runs on, or "local". Default: that of nexus.toml.',
        value: 'MACHINE',
      },
      check: { description: 'The shell command that has to pass. Default: that of nexus.toml.', value: 'COMMAND' },
      budget: {
        description: 'What all its agents may spend: tokens such as 2M, or cost such as 5usd.',
        value: 'AMOUNT',
      },
      'no-code': { description: 'Ask for an answer, not a commit. Nothing lands.' },
      key: { description: 'Add only once: the same key again returns the first task.', value: 'KEY' },
    }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskAdd);
    const { after, harness, on, check, budget, key, 'no-code': noCode } = flags;
    const text = await readBody(flags, args.text, 'task');
    this.out.print(await this.nexus.addTask(text, { after, harness, on, check, budget, key, noCode }), addedLine);
  }
}
