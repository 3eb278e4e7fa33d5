import { flagsFrom, NexusCommand, requiredArg } from '../../cli/command.js';
import { durationFlag } from '../../cli/duration.js';
import { splitAtFence } from '../../cli/harness-argv.js';

export class HarnessCheck extends NexusCommand {
  static override summary = 'Check a manifest, and say what its agents can do.';
  static override description =
    'It reports on tools, resuming, approvals and options, and exits 1 if a check fails. It spends no tokens without --turn. Arguments after "--" go to the harness.';
  static override examples = [
    'nexus harness check gemini',
    'nexus harness check ./my-agent.toml',
    'nexus harness check gemini --turn',
  ];
  static override args = { harness: requiredArg("A harness's id, or the path of a manifest.") };
  static override flags = flagsFrom({
    turn: { description: 'Prove it with one real turn of a temporary agent. This spends tokens.' },
    tui: { description: 'Check its TUI, and not its headless agent.' },
    cwd: { description: 'The directory to run in. Default: this one, and for the turn an empty one.', value: 'PATH' },
    timeout: { description: 'Give the turn up after this long. Default: 5m.', value: 'DURATION' },
  });

  async run(): Promise<void> {
    const { own, argv } = splitAtFence(this.argv);
    const { args, flags } = await this.parse(HarnessCheck, own);
    const { turn, tui, cwd } = flags;
    const onProgress = (text: string): void => this.out.note(text);
    const options = { turn, tui, cwd, argv, timeoutMs: durationFlag('timeout', flags.timeout), onProgress };
    const { describeCheck } = await import('../../ui/harness-check.js');
    const { untilSignal } = await import('../../cli/signals.js');
    await untilSignal(onProgress, async (signal) => {
      const check = await this.nexus.checkHarness(args.harness, { ...options, signal });
      this.out.print(check, describeCheck);
      if (!check.ok) process.exitCode = 1;
    });
  }
}
