import { Flags } from '@oclif/core';
import { NexusCommand } from '../cli/command.js';
import { restoreLines } from '../ui/restore.js';

export class Restore extends NexusCommand {
  static override summary = 'Bring back the agents that ran before a reboot.';
  static override description =
    'Each returns to its place in tmux. The command says which turns were cut short, and sends no message again. It exits 1 if an agent does not come back.';
  static override examples = ['nexus restore', 'nexus restore --dry-run'];
  static override flags = { 'dry-run': Flags.boolean({ description: 'Only say what it would do.' }) };

  async run(): Promise<void> {
    const { 'dry-run': dryRun } = (await this.parse(Restore)).flags;
    const restoring = this.nexus.restore({ dryRun, onProgress: (text) => this.out.note(text) });
    const entries = await this.out.noteIfSlow('Still at it. "nexus members" shows how it goes.', restoring);
    this.out.print(entries, () => restoreLines(entries, dryRun));
    if (entries.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
  }
}
