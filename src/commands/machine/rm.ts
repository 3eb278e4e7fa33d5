import { Flags } from '@oclif/core';
import { NexusCommand, requiredArg } from '../../cli/command.js';
import { MACHINE } from '../../cli/machines.js';

export class MachineRm extends NexusCommand {
  static override summary = 'End the link to a machine, and forget it.';
  static override description = 'Its agents work on, and keep their records there.';
  static override examples = ['nexus machine rm box'];
  static override args = { name: requiredArg(MACHINE) };
  static override flags = {
    force: Flags.boolean({ description: 'Do it although mail waits for the machine. That becomes dead letters.' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MachineRm);
    this.out.print(
      await this.nexus.removeMachine(args.name, { force: flags.force }),
      ({ name }) => `${name} is removed.`,
    );
  }
}
