import type { BridgeContext } from '../bridge.js';
import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, without, type Argument } from '../shared/argv.js';

const RESUME = ['--session', '--resume', '-r'];
const CONTINUE = ['--continue', '-c'];
const FIRST_PROMPT = ['--query', '-q', '--image'];
const ONE_SHOT = ['--oneshot', '-z'];
const MODEL = ['--model', '-m'];
const PROFILE = ['--profile', '-p'];
const MODEL_AND_PROFILE = [...MODEL, '--provider', ...PROFILE];
const NO_CHAT = ['--help', '-h', '--version', '-V'];
const HEADLESS = [...RESUME, ...MODEL_AND_PROFILE, '--yolo', '--accept-hooks'];
const WORKTREE = ['--worktree', '-w'];
const MEANINGFUL = [...RESUME, ...CONTINUE, ...FIRST_PROMPT, ...ONE_SHOT, ...WORKTREE, ...NO_CHAT, '--cli'];
const OTHERS_WITH_VALUE = ['--toolsets', '-t', '--skills', '-s', '--max-turns', '--source', '--usage-file'];
/** Names no conversation. The relay makes the branch when the TUI asks for this, so the TUI can never open the parent. */
const BRANCH_TO_COME = 'nexus-branch-to-come';

export function readHeadedArgv(argv: string[]): ArgvReading {
  const args = split(argv);
  for (const argument of args) {
    if (argument.flag === null && argument.words[0] !== 'chat')
      refuse(argument, 'only the chat of Hermes runs as an agent. Give a first prompt with --initial-prompt.');
    if (isOneOf(argument, ['--cli', ...ONE_SHOT]))
      refuse(argument, 'Nexus can reach Hermes only in its TUI. Leave the flag out, or launch with --headless.');
    if (isDisguised(argument)) refuse(argument, 'Nexus must know what it stands for. Write each flag out in full.');
    if (isOneOf(argument, NO_CHAT)) refuse(argument, 'Hermes would print its answer and end. Run it without Nexus.');
    if (isOneOf(argument, WORKTREE))
      refuse(argument, 'Hermes would make a new worktree at each revival. Use "nexus launch --worktree hermes".');
  }
  return read(args);
}

export function readHeadlessArgv(argv: string[]): ArgvReading {
  const args = split(argv);
  const ignored = args.find((argument) => !isOneOf(argument, HEADLESS));
  if (ignored)
    refuse(ignored, `headless Hermes takes only ${HEADLESS.join(', ')}. Leave it out, or launch with --tui.`);
  return read(args);
}

/** The arguments of `hermes` for its TUI. It has no `--session`, so a conversation is always named by `--resume`. */
export function tuiArgs({ argv, resumeId, forkOf }: Pick<BridgeContext, 'argv' | 'resumeId' | 'forkOf'>): string[] {
  const id = resumeId ?? (forkOf && BRANCH_TO_COME);
  return ['--tui', '--no-restore-cwd', ...without(split(argv), RESUME), ...(id ? [`--resume=${id}`] : [])];
}

/** Whether a `hermes` with these arguments is a chat, and no other command. */
export function isChat(argv: string[]): boolean {
  const args = split(argv);
  return args.every((each) =>
    each.flag === null ? ['chat', ''].includes(each.words[0] ?? '') : !isOneOf(each, ONE_SHOT),
  );
}

/** The arguments of `hermes` for its ACP server, where the bridge opens the conversation. */
export function acpArgs(argv: string[]): string[] {
  return [...without(split(argv), RESUME), 'acp'];
}

/** What the user has chosen, of the things that Nexus must know too. */
export function choicesIn(argv: string[]): { model?: string; provider?: string; profile?: string } {
  const args = split(argv);
  return {
    model: lastValue(args, MODEL),
    provider: lastValue(args, ['--provider']),
    profile: lastValue(args, PROFILE),
  };
}

function read(args: Argument[]): ArgvReading {
  const bare = args.find((argument) => isOneOf(argument, RESUME) && !argument.values[0]);
  if (bare) refuse(bare, 'it needs the id of a conversation. "hermes sessions list" shows them.');
  return {
    resumeId: lastValue(args, RESUME) ?? null,
    revivalArgv: without(args, [...RESUME, ...CONTINUE, ...FIRST_PROMPT]),
  };
}

function split(argv: string[]): Argument[] {
  const one = [...RESUME, ...FIRST_PROMPT, ...ONE_SHOT, ...MODEL_AND_PROFILE, ...OTHERS_WITH_VALUE];
  return splitArgv(argv, { one, optional: CONTINUE });
}

/** Hermes takes `--work` for `--worktree`, and `-Qw` for `-Q -w`. */
function isDisguised({ flag }: Argument): boolean {
  if (flag === null || MEANINGFUL.includes(flag)) return false;
  if (flag.startsWith('--')) return MEANINGFUL.some((whole) => whole.startsWith(flag));
  return /^-[Qv]+[rcqzwhVp]/.test(flag) || /^-[whV]./.test(flag);
}
