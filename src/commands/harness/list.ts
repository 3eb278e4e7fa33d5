import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { harnessTable } from '../../ui/harnesses.js';

export class HarnessList extends NexusCommand {
  static override summary = 'List the harnesses, with any error in a manifest.';
  static override examples = ['nexus harness list', 'nexus harness list --watch'];
  static override flags = { watch: Flags.boolean({ description: 'Print the list again at each reload.' }) };

  async run(): Promise<void> {
    const { flags } = await this.parse(HarnessList);
    for await (const harnesses of this.nexus.calls.stream('harnesses', { follow: flags.watch })) {
      const heading = flags.watch ? `\nAt ${new Date().toLocaleTimeString()}:\n` : '';
      this.out.print(harnesses, (_, paint) => heading + harnessTable(harnesses, paint));
    }
  }
}
