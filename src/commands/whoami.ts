import { NexusCommand } from '../cli/command.js';
import { HUMAN } from '../protocol/names.js';

export class Whoami extends NexusCommand {
  static override summary = 'Say who your messages come from.';
  static override description =
    'In an agent\'s shell, that is the agent. In your own it is "human". Where Nexus cannot tell, it fails and says why.';
  static override examples = ['nexus whoami'];

  async run(): Promise<void> {
    await this.parse(Whoami);
    const agent = await this.nexus.calls.call('whoami', {});
    this.out.print(agent ?? { name: HUMAN, sessionId: null }, ({ name, sessionId }) =>
      sessionId ? `${name ?? 'unnamed'}:${sessionId}` : HUMAN,
    );
  }
}
