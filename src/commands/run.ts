import { readBody } from '../cli/body.js';
import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { durationFlag } from '../cli/duration.js';
import { BODY_FLAGS } from '../cli/flag-specs.js';
import { lateFlagNotes, splitAtFence, withBranchHint } from '../cli/harness-argv.js';
import { launchChoices, launchFlags } from '../cli/launch-flags.js';
import { NexusError } from '../protocol/errors.js';

const { 'initial-prompt': _, ...LAUNCH_FLAGS } = launchFlags();

export class Run extends NexusCommand {
  static override summary = 'Ask a new agent one thing, print its answer and remove it.';
  static override description =
    'Progress goes to stderr. It exits 0 only for a completed turn, and 4 at the timeout. A request is put to you at the terminal; with none, the run fails. A worktree with work in it stays.';
  static override examples = [
    'nexus run -m "why does the build fail?" claude --model opus',
    'git diff | nexus run -m "review this" --stdin codex',
    'nexus run --worktree --permissions allow --timeout 20m -m "fix the flaky test" opencode',
  ];
  static override usage = 'run [FLAGS] -m TEXT HARNESS [ARGUMENTS OF THE HARNESS]';
  static override args = { harness: requiredArg('A harness from "nexus harness list".') };
  static override flags = {
    ...flagsFrom({
      message: BODY_FLAGS.message,
      stdin: BODY_FLAGS.stdin,
      timeout: { description: 'Give up after this long, such as 30s or 5m.', value: 'DURATION' },
    }),
    ...LAUNCH_FLAGS,
  };

  async run(): Promise<void> {
    const { own, argv } = splitAtFence(this.argv);
    const { args, flags } = await this.parse(Run, [...own]);
    const { harness } = args;
    if (flags.message === undefined && !flags.stdin)
      throw new NexusError('bad_usage', `Give the message before the harness: nexus run -m TEXT ${harness}`);
    for (const note of lateFlagNotes(harness, argv, Object.keys(Run.flags), flags)) this.out.note(note);
    const timeoutMs = durationFlag('timeout', flags.timeout);
    const options = { ...launchChoices(flags), harness, argv };
    const { run } = await import('../cli/run/run.js');
    try {
      await run(this, options, await readBody(flags), timeoutMs);
    } catch (error) {
      throw withBranchHint(error, own, argv);
    }
  }
}
