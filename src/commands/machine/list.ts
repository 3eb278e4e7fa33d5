import { NexusCommand } from '../../cli/command.js';
import { machinesTable } from '../../ui/machines.js';

export class Machines extends NexusCommand {
  static override summary = 'List the linked machines, and say why a link is down.';
  static override hiddenAliases = ['machine:list'];
  static override examples = ['nexus machines', 'nexus machines --json'];

  async run(): Promise<void> {
    await this.parse(Machines);
    this.out.print(await this.nexus.machines(), machinesTable);
  }
}
