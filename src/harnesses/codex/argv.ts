import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, wordsOf, type Argument } from '../shared/argv.js';
import { isPermission, overridesOf } from './overrides.js';

const IMAGE = ['-i', '--image'];
const DIRECTORY = ['-C', '--cd'];
const PICKER = ['--last', '--all', '--include-non-interactive'];
const GRAMMAR = {
  one: `-c --config --enable --disable -m --model -s --sandbox -a --ask-for-approval -p --profile -C --cd --add-dir
    --local-provider --remote --remote-auth-token-env --env`.split(/\s+/),
  many: IMAGE,
};
export const OTHER_COMMANDS =
  `agents exec e review login logout mcp plugin app-server remote-control completion update doctor
  sandbox debug queue archive delete migrate-rollouts migrate-nfs-db unarchive exec-server features help`.split(/\s+/);
const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const REFUSED: [flags: string[], why: string][] = [
  [['-h', '--help', '-V', '--version'], 'Codex would print it and exit. Run it with codex itself.'],
  [['--remote', '--remote-auth-token-env', '--cloud', '--env'], 'each agent runs its own Codex server. Leave it out.'],
  [DIRECTORY, 'Nexus has to know where the agent works. Use "nexus launch --cwd".'],
  [['--worktree'], 'the Codex server makes no worktrees. Use "nexus launch --worktree".'],
  [['-p', '--profile'], 'the Codex server loads no profiles. Give its settings with -c, or set CODEX_HOME.'],
];

/** Codex's argv, taken apart. */
export interface Invocation {
  /** `resume` or `fork`, with the arguments that pick the conversation. */
  pick: Argument[];
  /** The thread to resume, when it is named by its id. */
  resumeId: string | null;
  prompt: Argument | undefined;
  images: Argument[];
  /** All that applies to every run. */
  flags: Argument[];
}

/** Its first plain word, which may also be a prompt. */
export function commandOf(argv: string[]): string | undefined {
  return splitArgv(argv, GRAMMAR).find(({ flag }) => flag === null)?.words[0];
}

/** For a TUI that already runs: what chose its conversation and directory has done its work, and is left out. */
export function readRunningArgv(argv: string[]): { argv: string[]; directory?: string } {
  const args = splitArgv(argv, GRAMMAR);
  const pick = pickIn(args);
  const lasting = args.filter((argument) => !pick.includes(argument) && !isOneOf(argument, DIRECTORY));
  return { argv: wordsOf(lasting), directory: lastValue(args, DIRECTORY) };
}

function plainIn(args: Argument[]): Argument[] {
  return args.filter(({ flag, values }) => flag === null && values.length > 0);
}

function pickIn(args: Argument[]): Argument[] {
  const command = args.find(({ flag }) => flag === null)?.words[0];
  const picker = args.filter((argument) => isOneOf(argument, PICKER));
  const picks = command === 'resume' || command === 'fork';
  return [...plainIn(args).slice(0, !picks ? 0 : wordsOf(picker).includes('--last') ? 1 : 2), ...picker];
}

export function readInvocation(argv: string[]): Invocation {
  const args = splitArgv(argv, GRAMMAR);
  const first = args.find(({ flag }) => flag === null);
  const command = first?.words[0] ?? '';
  if (first && OTHER_COMMANDS.includes(command)) {
    refuse(first, 'it starts no conversation. Run it with codex itself, or put -- before a prompt.');
  }
  const pick = pickIn(args);
  const target = pick[1]?.words[0] ?? '';
  const [prompt, extra] = plainIn(args).filter((argument) => !pick.includes(argument));
  if (extra) refuse(extra, 'Codex takes one prompt. Put all of it in one pair of quotes.');
  for (const argument of args) {
    for (const [flags, why] of REFUSED) if (isOneOf(argument, flags)) refuse(argument, why);
  }
  return {
    pick,
    resumeId: command === 'resume' && THREAD_ID.test(target) ? target.toLowerCase() : null,
    prompt,
    images: args.filter((argument) => isOneOf(argument, IMAGE)),
    // A private server is what --no-daemon asks for, and the TUI refuses the two together.
    flags: args.filter(({ flag }) => flag !== null && ![...IMAGE, ...PICKER, '--no-daemon'].includes(flag)),
  };
}

export function readHeadedArgv(argv: string[]): ArgvReading {
  const { pick, resumeId, flags } = readInvocation(argv);
  const permission = flags.find(isPermission);
  if (permission && pick[0]?.words[0] === 'resume' && !resumeId) {
    refuse(permission, 'Codex takes it with "resume" only when the thread is named by its id. Give the id.');
  }
  const reading = { resumeId, revivalArgv: wordsOf(flags) };
  if (pick[0]?.words[0] !== 'resume' || !wordsOf(pick).includes('--last')) return reading;
  const words = splitArgv(argv, GRAMMAR).map(({ words }) => words);
  const command = words.findIndex(([word]) => word === 'resume');
  return { ...reading, forkArgv: words.with(command, ['fork']).flat() };
}

export function readHeadlessArgv(argv: string[]): ArgvReading {
  const { pick, resumeId, prompt, images, flags } = readInvocation(argv);
  if (pick[0] && !resumeId) refuse(pick[0], 'headless, a thread is picked only with "resume <id>". Give the id.');
  if (prompt && /^\/plan\s+\S/.test(prompt.values[0] ?? ''))
    refuse(prompt, 'the ACP adapter of Codex drops what follows /plan. Give /plan alone, and the task as a message.');
  const unknown = images[0] ?? flags.find(isBeyondAdapter);
  if (unknown) refuse(unknown, 'the ACP adapter of Codex has no such setting. Leave it out, or launch with --tui.');

  const chosen = Object.fromEntries(flags.flatMap(overridesOf));
  const permission = flags.findLast(isPermission);
  const policy = chosen.sandbox_mode === 'danger-full-access' ? 'never' : undefined;
  if (permission && chosen.approval_policy !== policy && (policy || chosen.approval_policy !== 'on-request')) {
    refuse(
      permission,
      'headless, Codex either asks on request inside a sandbox, or has full access and never asks. ' +
        'For no questions, use "nexus launch --permissions deny", or give "-s danger-full-access -a never".',
    );
  }
  return { resumeId, revivalArgv: wordsOf(flags) };
}

/** The adapter takes settings alone, and replaces the details of the sandbox with its own. */
function isBeyondAdapter(flag: Argument): boolean {
  const keys = overridesOf(flag).map(([key]) => key);
  return keys.length === 0 || keys.some((key) => key.startsWith('sandbox_workspace_write'));
}
