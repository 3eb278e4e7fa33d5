import { Flags } from '@oclif/core';
import { flagsFrom, NexusCommand, requiredArg } from '../../cli/command.js';
import { REGISTRY_FLAG } from '../../cli/flag-specs.js';

export class HarnessAdd extends NexusCommand {
  static override summary = 'Add a harness.';
  static override description =
    'It takes a manifest that Nexus has tested, or makes an untested one from the ACP registry, and writes NEXUS_HOME/harnesses/ID.toml for the program on your PATH. If the program is missing, it shows what --download would fetch.';
  static override examples = [
    'nexus harness add gemini',
    'nexus harness add gemini --download',
    'nexus harness add gemini --program ~/bin/gemini',
  ];
  static override args = { id: requiredArg('An id from "nexus harness list --available".') };
  static override flags = {
    ...flagsFrom(REGISTRY_FLAG),
    ...flagsFrom({ program: { description: 'Run this program, in place of the one found by name.', value: 'PATH' } }),
    download: Flags.boolean({ description: 'Download a program that is missing, into NEXUS_HOME.' }),
    'ignore-path': Flags.boolean({ description: 'Take no program from PATH, so that --download fetches it.' }),
    unverified: Flags.boolean({ description: 'Let --download take an archive that has no sha256.' }),
    force: Flags.boolean({ description: 'Replace a manifest that is there, and keep it as a backup.' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(HarnessAdd);
    const { registry, program, download, unverified, force } = flags;
    const { addHarness } = await import('../../cli/harness-add.js');
    await addHarness(this, args.id, {
      registry,
      program,
      download,
      unverified,
      force,
      ignorePath: flags['ignore-path'],
    });
  }
}
