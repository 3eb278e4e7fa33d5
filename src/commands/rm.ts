import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { FORCE, removalLines } from '../ui/removal.js';

export class Rm extends NexusCommand {
  static override summary = 'Stop an agent, and delete its identity and record.';
  static override description =
    "Its waiting mail becomes dead letters. A worktree that is in use, or has work that exists nowhere else, stays, and so does the harness's own copy of the conversation.";
  static override examples = ['nexus rm ada', 'nexus rm ada --force'];
  static override args = { agent: requiredArg(AGENT) };
  static override flags = { force: Flags.boolean({ description: FORCE }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Rm);
    const onProgress = (text: string): void => this.out.note(text);
    this.out.print(await this.nexus.remove(args.agent, { force: flags.force, onProgress }), removalLines);
  }
}
