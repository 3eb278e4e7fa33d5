import { flagsFrom, NexusCommand } from '../cli/command.js';
import { sinceFlag } from '../cli/duration.js';
import { PERIOD_FLAGS } from '../cli/flag-specs.js';
import { usageTable } from '../ui/usage.js';

export class Usage extends NexusCommand {
  static override summary = 'Add up tokens for each agent and project, and cost where the harness reports it.';
  static override examples = ['nexus usage --project shop --since 7d'];
  static override flags = flagsFrom(PERIOD_FLAGS);

  async run(): Promise<void> {
    const { flags } = await this.parse(Usage);
    this.out.print(
      await this.nexus.calls.call('usage', { project: flags.project, since: sinceFlag(flags.since) }),
      usageTable,
    );
  }
}
