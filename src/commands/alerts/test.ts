import { NexusCommand } from '../../cli/command.js';
import { alertedLines } from '../../ui/alerted.js';

export class AlertsTest extends NexusCommand {
  static override summary = 'Fire an alert, and say where it went.';
  static override description = 'It fires whatever alerts.kinds says, and exits 1 if your alert command fails.';
  static override examples = ['nexus alerts test'];

  async run(): Promise<void> {
    await this.parse(AlertsTest);
    const alerted = await this.nexus.testAlert();
    if (alerted.command?.failure) process.exitCode = 1;
    this.out.print(alerted, alertedLines);
  }
}
