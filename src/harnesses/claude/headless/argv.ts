import type { JsonObject } from '../../../protocol/agent.js';
import type { ArgvReading } from '../../harness.js';
import { isOneOf, lastValue, refuse, wordsOf, type Argument } from '../../shared/argv.js';
import {
  isConversationId,
  LEAVE_THE_TERMINAL,
  MAKE_WORKTREE,
  PICK_CONVERSATION,
  RESUME,
  splitClaudeArgv,
} from '../argv.js';

/** The user's argv in the terms of the adapter, which ignores its own argv. */
export interface HeadlessOptions {
  model?: string;
  /** The permission mode. */
  mode?: string;
  systemPrompt?: string;
  appendedPrompt?: string;
  allowedTools: string[];
  plugins: string[];
  /** The other options of Claude's SDK. `extraArgs` holds flags that the CLI gets as they are, one value each. */
  sdk: JsonObject & { extraArgs: Record<string, string | null> };
}

const FLAGS = {
  model: ['--model'],
  mode: ['--permission-mode'],
  bypass: ['--dangerously-skip-permissions'],
  systemPrompt: ['--system-prompt'],
  appendedPrompt: ['--append-system-prompt'],
  allowedTools: ['--allowedTools', '--allowed-tools'],
  disallowedTools: ['--disallowedTools', '--disallowed-tools'],
  directories: ['--add-dir'],
  plugins: ['--plugin-dir'],
  tools: ['--tools'],
  effort: ['--effort'],
  resume: RESUME,
};

const REFUSALS: [flags: string[], why: string][] = [
  [PICK_CONVERSATION, 'headless, a conversation can only be picked by its id. Use --resume <id>.'],
  [MAKE_WORKTREE, 'headless, Claude Code cannot make a worktree. Put --worktree before "claude" instead.'],
  [['--system-prompt-file', '--append-system-prompt-file'], 'headless, give the text itself, without "-file".'],
  [
    [...LEAVE_THE_TERMINAL, '--input-format', '--output-format', '--permission-prompt-tool', '--permission-prompts'],
    'headless, the ACP adapter decides how Claude Code runs and reports. Leave it out.',
  ],
];

export function readHeadlessArgv(argv: string[]): ArgvReading {
  headlessOptions(argv);
  const args = splitClaudeArgv(argv);
  const resume = args.findLast((argument) => isOneOf(argument, RESUME));
  if (resume && !isConversationId(resume.values[0] ?? '')) {
    refuse(resume, "headless, it needs the conversation's id, not a name or a search.");
  }
  return {
    resumeId: resume?.values[0] ?? null,
    revivalArgv: wordsOf(args.filter((argument) => !isOneOf(argument, RESUME))),
  };
}

export function headlessOptions(argv: string[]): HeadlessOptions {
  const args = splitClaudeArgv(argv);
  const given = (flags: string[]): Argument[] => args.filter((argument) => isOneOf(argument, flags));
  const all = (flags: string[]): string[] => given(flags).flatMap(({ values }) => values);
  const mode = given(FLAGS.bypass).length > 0 ? 'bypassPermissions' : lastValue(args, FLAGS.mode);
  return {
    model: lastValue(args, FLAGS.model),
    mode,
    systemPrompt: lastValue(args, FLAGS.systemPrompt),
    appendedPrompt: lastValue(args, FLAGS.appendedPrompt),
    allowedTools: all(FLAGS.allowedTools),
    plugins: all(FLAGS.plugins),
    sdk: {
      disallowedTools: all(FLAGS.disallowedTools),
      additionalDirectories: all(FLAGS.directories),
      tools: given(FLAGS.tools).length > 0 ? all(FLAGS.tools) : undefined,
      effort: lastValue(args, FLAGS.effort),
      extraArgs: passOn(args.filter((argument) => !isOneOf(argument, Object.values(FLAGS).flat()))),
    },
  };
}

function passOn(args: Argument[]): Record<string, string | null> {
  const passed = new Map<string, string | null>();
  for (const argument of args) {
    const { flag, values } = argument;
    const [, why] = REFUSALS.find(([flags]) => isOneOf(argument, flags)) ?? [];
    if (why) refuse(argument, why);
    if (flag === null) refuse(argument, 'headless, Claude Code takes no prompt in its argv. Use --initial-prompt.');
    if (!flag.startsWith('--')) refuse(argument, 'headless, only the long form of this flag is passed on. Use that.');
    if (values.length > 1 || passed.has(flag.slice(2))) refuse(argument, 'headless, it takes one value. Give it once.');
    passed.set(flag.slice(2), values[0] ?? null);
  }
  return Object.fromEntries(passed);
}
