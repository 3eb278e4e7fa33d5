import { Flags } from '@oclif/core';
import { NexusCommand, requiredArg } from '../cli/command.js';
import { lateFlagNotes, splitAtFence, withBranchHint } from '../cli/harness-argv.js';
import { launch } from '../cli/launch.js';
import { launchChoices, launchFlags } from '../cli/launch-flags.js';

export class Launch extends NexusCommand {
  static override summary = 'Start an agent in a harness of your choice.';
  static override description =
    "All that follows the harness's name goes to the harness unchanged. From a terminal the agent runs in its own TUI and you are attached to it; otherwise it runs headless.";
  static override examples = [
    'nexus launch --name ada claude --model opus',
    'nexus launch --name bea --headless --worktree codex',
    'nexus launch --name cy --split --detach opencode',
    'nexus launch --on box --name di codex',
  ];
  static override usage = 'launch [FLAGS] HARNESS [ARGUMENTS OF THE HARNESS]';
  static override args = { harness: requiredArg('A harness from "nexus harness list".') };
  static override flags = { ...launchFlags(), detach: Flags.boolean({ description: 'Do not attach.' }) };

  async run(): Promise<void> {
    const { own, argv } = splitAtFence(this.argv);
    const { args, flags } = await this.parse(Launch, [...own]);
    for (const note of lateFlagNotes(args.harness, argv, Object.keys(Launch.flags), flags)) this.out.note(note);
    const choices = launchChoices(flags);
    try {
      await launch(this, { ...choices, harness: args.harness, argv }, { detach: flags.detach });
    } catch (error) {
      throw withBranchHint(error, own, argv);
    }
  }
}
