import { NexusCommand } from '../cli/command.js';
import { Nexus } from '../client/nexus.js';
import { ownDirectory } from '../system/own-process.js';
import { findingsTable } from '../ui/findings.js';

export class Doctor extends NexusCommand {
  static override summary = 'Check the setup, and say how to fix what is wrong.';
  static override description = 'It exits 1 if it finds an error, and 0 if it finds only warnings.';
  static override examples = ['nexus doctor'];

  async run(): Promise<void> {
    await this.parse(Doctor);
    // The programs that it tries cannot start in a directory that has been deleted.
    if (!ownDirectory()) process.chdir('/');
    const { diagnose } = await import('../cli/doctor/diagnose.js');
    // A client of its own, since a fault in the settings is a finding here, not a warning.
    const nexus = new Nexus();
    nexus.calls.caller.onNotice = this.nexus.calls.caller.onNotice;
    const findings = await diagnose(nexus);
    this.out.print(findings, findingsTable);
    if (findings.some(({ status }) => status === 'error')) process.exitCode = 1;
  }
}
