import { Flags } from '@oclif/core';
import { attach } from '../cli/attach.js';
import { AGENT, NexusCommand, optionalArg } from '../cli/command.js';
import { openDashboard } from '../cli/dashboard.js';
import { agentLine } from '../ui/agents.js';

export class Attach extends NexusCommand {
  static override summary = "Go to an agent's terminal, reviving it if it is offline.";
  static override description =
    "Inside the agent's tmux server this switches to its pane. An agent of another machine opens in a local window, or outside tmux in this terminal. Ctrl-] detaches from that, and from a raw PTY.";
  static override examples = ['nexus attach ada', 'nexus attach bea@box', 'alacritty -e nexus attach ada'];
  static override args = { agent: optionalArg(`${AGENT} Without one, pick from a list.`) };
  static override flags = {
    here: Flags.boolean({ hidden: true, description: "The window that shows another machine's agent passes this." }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Attach);
    if (args.agent === undefined) return openDashboard(this, { picker: true });
    await attach(this, args.agent, flags);
    if (this.out.json) this.out.print(await this.nexus.show(args.agent), agentLine);
  }
}
