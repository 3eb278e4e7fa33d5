import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { sinceFlag } from '../cli/duration.js';
import { PERIOD_FLAGS } from '../cli/flag-specs.js';
import { NexusError } from '../protocol/errors.js';
import { hitLine } from '../ui/search.js';

export class Search extends NexusCommand {
  static override summary = "Find a text in every agent's record, in any letter case.";
  static override examples = ['nexus search "flaky test" --since 2d'];
  static override args = { text: requiredArg('The text to find.') };
  static override flags = flagsFrom({ agent: { description: 'Only this agent.', value: 'AGENT' }, ...PERIOD_FLAGS });

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Search);
    if (args.text.trim() === '') throw new NexusError('bad_usage', 'The text to search for is empty.');
    const query = { text: args.text, agent: flags.agent, project: flags.project, since: sinceFlag(flags.since) };
    let found = false;
    for await (const hit of this.nexus.calls.stream('search', query)) {
      found = true;
      this.out.print(hit, (_, paint) => hitLine(hit, args.text, paint));
    }
    if (!found && !this.out.json) this.out.note('No record holds that text.');
  }
}
