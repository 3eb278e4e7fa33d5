import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, optionalArg, requiredArg } from '../cli/command.js';
import { unshield } from '../cli/protect-argv.js';
import { repliesFrom } from '../cli/replies.js';
import { answeredLines } from '../ui/answered.js';

export class Answer extends NexusCommand {
  static override summary = "Answer an agent's question.";
  static override description =
    'Give one choice for each question, in order. Texts from -m follow the choices, or take the place of each "-". If several requests are open, the id of one goes before the choices.';
  static override examples = [
    'nexus answer ada 2',
    'nexus answer ada -m "neither: keep both"',
    'nexus answer ada postgres 1,3',
  ];
  static override strict = false;
  static override args = {
    agent: requiredArg(AGENT),
    choice: optionalArg("An option's number, its label or the start of that. Join several with commas."),
  };
  static override flags = {
    message: Flags.string({
      description: 'Answer in your own words.',
      helpValue: 'TEXT',
      char: 'm',
      multiple: true,
      multipleNonGreedy: true,
    }),
  };

  async run(): Promise<void> {
    const { args, argv, flags } = await this.parse(Answer);
    const { id, replies } = repliesFrom(argv.slice(1).map(String), flags.message?.map(unshield) ?? []);
    this.out.print(await this.nexus.answer(args.agent, replies, id), answeredLines);
  }
}
