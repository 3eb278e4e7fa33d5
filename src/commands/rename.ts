import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Rename extends NexusCommand {
  static override summary = 'Give an agent another name.';
  static override examples = ['nexus rename ada grace'];
  static override args = { agent: requiredArg(AGENT), name: requiredArg('The new name.') };

  async run(): Promise<void> {
    const { args } = await this.parse(Rename);
    this.out.print(await this.nexus.calls.call('rename', args), agentLine);
  }
}
