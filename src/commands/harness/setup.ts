import { NexusCommand, requiredArg } from '../../cli/command.js';

export class HarnessSetup extends NexusCommand {
  static override summary = 'Install the ACP adapter that a harness needs to run headless.';
  static override description = 'It runs npm, and installs the tested version under NEXUS_HOME.';
  static override examples = ['nexus harness setup claude'];
  static override args = { harness: requiredArg('The id of a built-in harness, or of a profile.') };

  async run(): Promise<void> {
    const { args } = await this.parse(HarnessSetup);
    const { setUpHarness } = await import('../../cli/harness-setup.js');
    await setUpHarness(this, args.harness);
  }
}
