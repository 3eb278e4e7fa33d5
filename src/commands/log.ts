import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { codeOf } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { Transcript } from '../text/transcript.js';
import { MarkdownTranscript } from '../ui/markdown.js';

export class Log extends NexusCommand {
  static override summary = "Read an agent's record.";
  static override examples = [
    'nexus log ada --turns 1',
    'nexus log ada --follow',
    'nexus log ada --format markdown > ada.md',
  ];
  static override args = { agent: requiredArg(AGENT) };
  static override flags = {
    follow: Flags.boolean({ char: 'f', description: 'Go on with what it does next, as it streams.' }),
    turns: Flags.integer({ description: 'Only the last turns.', helpValue: 'N', min: 1 }),
    format: Flags.string({ description: 'How to lay it out.', options: ['text', 'markdown'], default: 'text' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Log);
    // The record of a task's agent outlives it. Of any other name, the log itself says that it is unknown.
    const agent = await this.nexus.show(args.agent).catch((error: unknown) => {
      if (codeOf(error) !== 'no_such_agent') throw error;
      return { name: args.agent.toLowerCase(), sessionId: args.agent };
    });
    const transcript =
      flags.format === 'markdown'
        ? new MarkdownTranscript(labelOf(agent))
        : new Transcript(labelOf(agent), this.out.paint);
    for await (const row of this.nexus.log(agent.sessionId, flags)) {
      if (this.out.json) this.out.print(row, String);
      else this.out.write(transcript.add(row));
    }
  }
}
