import { flagsFrom, NexusCommand } from '../cli/command.js';
import { durationFlag } from '../cli/duration.js';
import { DM_FLAGS } from '../cli/flag-specs.js';
import { chooseAgents, PROJECT_FLAG, SEVERAL_ARGS } from '../cli/several.js';
import { wait } from '../cli/wait.js';
import { AGENT_STATES } from '../protocol/choices.js';

export class Wait extends NexusCommand {
  static override summary = 'Wait until agents are in a state.';
  static override description =
    'With --strict it also returns for an agent that is offline, limited or waiting, and says why its work is not complete.';
  static override examples = [
    'nexus wait ada --strict',
    'nexus wait ada --until waiting --timeout 10m',
    'nexus wait --any --project shop',
  ];
  static override strict = false;
  static override args = SEVERAL_ARGS;
  static override flags = {
    ...PROJECT_FLAG,
    ...flagsFrom({
      any: { description: 'Return the first of them, and wait for no other.' },
      until: {
        description: 'The state to wait for. Default: idle, with nothing left to deliver.',
        value: 'STATE',
        options: AGENT_STATES,
      },
      strict: DM_FLAGS.strict,
      timeout: DM_FLAGS.timeout,
    }),
  };

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Wait);
    const { any, until, strict } = flags;
    const timeoutMs = durationFlag('timeout', flags.timeout);
    await wait(this, await chooseAgents(this, { argv, flags }), { any, until, strict, timeoutMs });
  }
}
