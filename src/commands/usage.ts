import { flagsFrom, NexusCommand } from '../cli/command.js';
import { sinceFlag } from '../cli/duration.js';
import { PERIOD_FLAGS } from '../cli/flag-specs.js';
import { USAGE_GROUPS } from '../protocol/usage-report.js';
import { groupTable, usageTable } from '../ui/usage.js';

export class Usage extends NexusCommand {
  static override summary = 'Add up tokens and cost by agent, project, day or task.';
  static override description = 'Cost is shown where the harness reports it. Agents that have been removed count too.';
  static override examples = ['nexus usage --project shop --since 7d', 'nexus usage --by day'];
  static override flags = flagsFrom({
    ...PERIOD_FLAGS,
    by: { description: 'What each row adds up. Default: agent.', value: 'GROUP', options: USAGE_GROUPS },
  });

  async run(): Promise<void> {
    const { flags } = await this.parse(Usage);
    const { by = 'agent', project } = flags;
    const since = sinceFlag(flags.since);
    const filter = { project, since: since === undefined ? undefined : new Date(Math.max(0, since)) };
    if (by === 'agent') this.out.print(await this.nexus.usage(filter), usageTable);
    else this.out.print(await this.nexus.usage({ ...filter, by }), (rows, paint) => groupTable(by, rows, paint));
  }
}
