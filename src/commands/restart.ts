import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Restart extends NexusCommand {
  static override summary = 'Stop an agent and revive it.';
  static override description =
    'It picks up an edited manifest, and a new version of Nexus or of its harness. Run in its project, it also gives it the environment of this shell.';
  static override examples = ['nexus restart ada', 'nexus restart ada --fresh'];
  static override args = { agent: requiredArg(AGENT) };
  static override flags = { fresh: Flags.boolean({ description: 'Start a new conversation. The record stays.' }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Restart);
    const onProgress = (text: string): void => this.out.note(text);
    this.out.print(await this.nexus.restart(args.agent, { onProgress, fresh: flags.fresh }), agentLine);
  }
}
