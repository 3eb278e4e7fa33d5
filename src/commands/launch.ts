import { resolve } from 'node:path';
import { Flags } from '@oclif/core';
import untildify from 'untildify';
import { flagsFrom, NexusCommand, requiredArg } from '../cli/command.js';
import { lateFlags, launch, readAssignments } from '../cli/launch.js';
import type { Params } from '../protocol/daemon-api.js';

export class Launch extends NexusCommand {
  static override summary = 'Start an agent.';
  static override description =
    "All that follows the harness's name goes to the harness unchanged. From a terminal the agent runs in its own TUI and you are attached to it; otherwise it runs headless.";
  static override examples = [
    'nexus launch --name ada claude --model opus',
    'nexus launch --name bea --headless --worktree codex',
    'nexus launch --name cy --split --detach opencode',
  ];
  static override usage = 'launch [FLAGS] HARNESS [ARGUMENTS OF THE HARNESS]';
  static override args = { harness: requiredArg('A harness from "nexus harness list".') };
  static override flags = {
    ...flagsFrom({
      name: { description: 'Its name. Without one, it chooses its own.', value: 'NAME' },
      project: { description: 'A project to group it under.', value: 'PROJECT' },
      role: { description: 'Its role, which it is told.', value: 'ROLE' },
      cwd: { description: 'The directory to run in. Default: this one.', value: 'PATH' },
      'initial-prompt': {
        description: 'Your first prompt. It runs once, and never again at a revival.',
        value: 'TEXT',
      },
      backend: {
        description: 'Where its TUI runs. Default: tmux.',
        value: 'BACKEND',
        options: ['tmux', 'pty'] as const,
      },
      worktree: {
        description: 'Run in a git worktree of its own. Name its branch as --worktree=BRANCH.',
        value: '[BRANCH]',
      },
      permissions: {
        description: "How to answer a headless agent's requests. Default: ask.",
        value: 'POLICY',
        options: ['ask', 'allow', 'deny'] as const,
      },
      'accept-from': { description: 'Who may message it, such as human,ada. Default: all.', value: 'LIST' },
    }),
    env: Flags.string({
      description: 'Set a variable. It is stored for revivals, so pass secrets by export.',
      helpValue: 'K=V',
      multiple: true,
      multipleNonGreedy: true,
    }),
    headless: Flags.boolean({ description: 'Run without a terminal, over ACP.', exclusive: ['tui'] }),
    tui: Flags.boolean({ description: "Run in the harness's own TUI." }),
    detach: Flags.boolean({ description: 'Do not attach.' }),
    tmux: Flags.boolean({ description: 'Short for --backend tmux.', exclusive: ['backend'] }),
    window: Flags.boolean({ description: 'Open a window in the current tmux session.', exclusive: ['split'] }),
    split: Flags.boolean({ description: 'Split the current tmux pane.' }),
  };

  async run(): Promise<void> {
    // oclif reorders what follows "--", so the harness's argv is taken off first.
    const fence = this.argv.includes('--') ? this.argv.indexOf('--') : this.argv.length;
    const argv = this.argv.slice(fence + 1);
    const { args, flags } = await this.parse(Launch, this.argv.slice(0, fence));
    for (const flag of lateFlags(argv, Object.keys(Launch.flags), flags))
      this.out.note(`${flag} goes to ${args.harness}. If it is meant for Nexus, put it before "${args.harness}".`);
    const { name, project, role, permissions, worktree } = flags;
    const request: Params<'launch'> = {
      harness: args.harness,
      argv,
      name,
      project,
      role,
      permissions,
      cwd: resolve(untildify(flags.cwd ?? '.')),
      env: readAssignments(flags.env),
      initialPrompt: flags['initial-prompt'],
      mode: flags.headless ? 'headless' : flags.tui ? 'headed' : undefined,
      backend: flags.tmux ? 'tmux' : flags.backend,
      placement: flags.window ? 'window' : flags.split ? 'split' : undefined,
      worktree: worktree === undefined ? undefined : { branch: worktree || undefined },
      acceptFrom: flags['accept-from']?.split(','),
    };
    await launch(this, request, { detach: flags.detach });
  }
}
