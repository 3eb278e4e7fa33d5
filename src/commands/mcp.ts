import { NexusCommand } from '../cli/command.js';

export class Mcp extends NexusCommand {
  static override summary = 'Serve the Nexus tools over MCP on standard input and output.';
  static override description =
    'Launched agents get this server without any setup. It sends as whoever "nexus whoami" names.';
  static override examples = ['nexus mcp'];

  async run(): Promise<void> {
    await this.parse(Mcp);
    const { serveMcp } = await import('../mcp/server.js');
    await serveMcp(this.nexus);
  }
}
