import { attach } from '../cli/attach.js';
import { AGENT, NexusCommand, optionalArg } from '../cli/command.js';
import { openDashboard } from '../cli/dashboard.js';
import { agentLine } from '../ui/agents.js';

export class Attach extends NexusCommand {
  static override summary = "Go to an agent's terminal, reviving it if it is dead.";
  static override description =
    "Inside the agent's tmux server this switches to its pane. Ctrl-] detaches from a raw PTY.";
  static override examples = ['nexus attach ada', 'alacritty -e nexus attach ada'];
  static override args = { agent: optionalArg(`${AGENT} Without one, pick from a list.`) };

  async run(): Promise<void> {
    const { args } = await this.parse(Attach);
    if (args.agent === undefined) return openDashboard(this, { picker: true });
    await attach(this, args.agent);
    if (this.out.json) this.out.print(await this.nexus.show(args.agent), agentLine);
  }
}
