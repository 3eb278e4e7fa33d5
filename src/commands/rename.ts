import { AGENT, NexusCommand, requiredArg } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Rename extends NexusCommand {
  static override summary = 'Give an agent another name.';
  static override description = 'It keeps its scope, unless the new name has one or starts with "/".';
  static override examples = ['nexus rename ada grace', 'nexus rename ada api/ada', 'nexus rename api/ada /ada'];
  static override args = { agent: requiredArg(AGENT), name: requiredArg('The new name.') };

  async run(): Promise<void> {
    const { args } = await this.parse(Rename);
    this.out.print(await this.nexus.calls.call('rename', args), agentLine);
  }
}
