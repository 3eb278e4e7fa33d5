import { NexusCommand, requiredArg } from '../../cli/command.js';

export class HarnessCheck extends NexusCommand {
  static override summary = 'Validate a manifest, and try its ACP handshake or, for a profile, its program.';
  static override examples = ['nexus harness check goose', 'nexus harness check ./goose.toml'];
  static override args = { harness: requiredArg("A harness's id, or the path of a manifest.") };

  async run(): Promise<void> {
    const { args } = await this.parse(HarnessCheck);
    const { checkHarness, describeCheck } = await import('../../cli/harness-check.js');
    this.out.print(await checkHarness(this.nexus.calls.caller, args.harness), describeCheck);
  }
}
