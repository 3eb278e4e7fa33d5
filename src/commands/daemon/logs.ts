import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { paths } from '../../install/home.js';
import { linesBackward } from '../../store/lines.js';

export class DaemonLogs extends NexusCommand {
  static override summary = "Print the end of the daemon's log.";
  static override examples = ['nexus daemon logs --lines 20'];
  static override flags = {
    lines: Flags.integer({ description: 'How many lines to print.', helpValue: 'N', min: 1, default: 100 }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(DaemonLogs);
    const lines: string[] = [];
    for (const { text } of linesBackward(paths.daemonLog(this.nexus.calls.caller.home))) {
      if (lines.unshift(text) >= flags.lines) break;
    }
    this.out.print(lines, () => lines.join('\n') || 'The log is empty.');
  }
}
