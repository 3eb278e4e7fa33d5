import { NexusCommand, optionalArg, TEAM_FILE } from '../cli/command.js';
import { agentLine } from '../ui/agents.js';

export class Down extends NexusCommand {
  static override summary = 'Stop the agents of a team file, and keep their conversations.';
  static override examples = ['nexus down'];
  static override args = { file: optionalArg(TEAM_FILE) };

  async run(): Promise<void> {
    const { args } = await this.parse(Down);
    const { teamFilePath } = await import('../cli/team/file.js');
    const team = await this.nexus.calls.call('team', { file: teamFilePath(args.file) });
    this.out.print(
      await Promise.all(team.map(({ agent }) => this.nexus.stop(agent.sessionId))),
      (agents, paint) =>
        agents.map((agent) => agentLine(agent, paint)).join('\n') || 'No agent was launched from that file.',
    );
  }
}
