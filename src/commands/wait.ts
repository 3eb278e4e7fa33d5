import { AGENT, flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { durationFlag } from '../cli/duration.js';
import { DM_FLAGS } from '../cli/flag-specs.js';
import { AGENT_STATES } from '../protocol/choices.js';
import { agentLine } from '../ui/agents.js';

export class Wait extends NexusCommand {
  static override summary = 'Wait until an agent is in a state.';
  static override examples = ['nexus wait ada', 'nexus wait ada --until waiting --timeout 10m'];
  static override args = { agent: requiredArg(AGENT) };
  static override flags = flagsFrom({
    until: {
      description: 'Default: idle, with nothing left to deliver.',
      value: 'STATE',
      options: AGENT_STATES,
    },
    timeout: DM_FLAGS.timeout,
  });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Wait);
    const timeoutMs = durationFlag('timeout', flags.timeout);
    const waiting = this.nexus.wait(args.agent, { until: flags.until, timeoutMs });
    this.out.print(
      await this.out.noteIfSlow(`Still waiting. "nexus show ${args.agent}" says for what.`, waiting),
      agentLine,
    );
  }
}
