import { NexusCommand, optionalArg, TEAM_FILE } from '../cli/command.js';
import { actOnAll } from '../cli/several.js';
import { agentLine } from '../ui/agents.js';

export class Down extends NexusCommand {
  static override summary = 'Stop the agents of a team file, and keep their conversations.';
  static override examples = ['nexus down'];
  static override args = { file: optionalArg(TEAM_FILE) };

  async run(): Promise<void> {
    const { args } = await this.parse(Down);
    const { teamFilePath } = await import('../cli/team/file.js');
    const team = await this.nexus.calls.call('team', { file: teamFilePath(args.file) });
    if (team.length === 0) return this.out.print([], () => 'No agent was launched from that file.');
    const agents = team.map(({ agent }) => agent);
    await actOnAll(this, agents, { act: (id) => this.nexus.stop(id), failure: 'did not stop', describe: agentLine });
  }
}
