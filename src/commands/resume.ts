import { Flags } from '@oclif/core';
import { AGENT, NexusCommand, optionalArg } from '../cli/command.js';
import type { Agent } from '../protocol/agent.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { agentLine, agentTable } from '../ui/agents.js';

export class Resume extends NexusCommand {
  static override summary = 'Lift a pause or a hold, and revive the agent.';
  static override description = 'It lifts a pause, a provider limit and a hold at the hop limit. It does not attach.';
  static override examples = ['nexus resume ada', 'nexus resume --all'];
  static override args = { agent: optionalArg(AGENT) };
  static override flags = { all: Flags.boolean({ description: 'Resume every agent.', default: false }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Resume);
    if (flags.all === (args.agent !== undefined)) throw new NexusError('bad_usage', 'Name one agent, or give --all.');
    if (args.agent !== undefined) return this.out.print(await this.nexus.resume(args.agent), agentLine);
    const resumeOne = ({ sessionId }: Agent): Promise<Agent> =>
      this.nexus.resume(sessionId).catch(async (error: unknown) => {
        const agent = await this.nexus.show(sessionId);
        this.out.note(`${labelOf(agent)} did not come back. ${messageOf(error)}`);
        process.exitCode = 1;
        return agent;
      });
    this.out.print(await Promise.all((await this.nexus.members()).map(resumeOne)), agentTable);
  }
}
