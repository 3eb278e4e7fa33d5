import { Flags } from '@oclif/core';
import { flagsFrom, NexusCommand } from '../../cli/command.js';
import { REGISTRY_FLAG } from '../../cli/flag-specs.js';
import { availableTable, harnessTable } from '../../ui/harnesses.js';

export class HarnessList extends NexusCommand {
  static override summary = 'List your harnesses, or those that you can add.';
  static override description = 'It also shows any error in a manifest.';
  static override examples = ['nexus harness list', 'nexus harness list --watch', 'nexus harness list --available'];
  static override flags = {
    watch: Flags.boolean({ description: 'Print the list again at each reload.', exclusive: ['available', 'registry'] }),
    available: Flags.boolean({
      description: 'List the tested harnesses that you can add, and those of the ACP registry.',
    }),
    ...flagsFrom(REGISTRY_FLAG),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(HarnessList);
    if (flags.available || flags.registry !== undefined)
      return this.out.print(await this.nexus.availableHarnesses({ registry: flags.registry }), availableTable);
    for await (const harnesses of this.nexus.calls.stream('harnesses', { follow: flags.watch })) {
      const heading = flags.watch ? `\nAt ${new Date().toLocaleTimeString()}:\n` : '';
      this.out.print(harnesses, (_, paint) => heading + harnessTable(harnesses, paint));
    }
  }
}
