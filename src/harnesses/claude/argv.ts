import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, wordsOf, type Argument } from '../shared/argv.js';

const list = (flags: string): string[] => flags.trim().split(/\s+/);

const SWITCHES = list(`
  --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --background --bare --bg --brief
  --chrome --continue -c --dangerously-skip-permissions --desktop --disable-slash-commands --fork-session --help -h
  --exclude-dynamic-system-prompt-sections --ide --no-chrome --no-session-persistence --print -p --restricted
  --safe-mode --strict-mcp-config --tmux --verbose --version -v`);
const TAKE_ONE = list(`
  --agent --agents --append-system-prompt --effort --model --name -n --permission-mode --plugin-dir --session-id
  --setting-sources --settings --system-prompt`);
const TAKE_MANY = list(`
  --add-dir --allowed-tools --allowedTools --betas --channels --disallowed-tools --disallowedTools --file --mcp-config
  --tools`);

export const RESUME = ['--resume', '-r'];
export const PICK_CONVERSATION = [...RESUME, ...list('--continue -c --fork-session --from-pr --session-id --teleport')];
export const LEAVE_THE_TERMINAL = list('--print -p --background --bg --cloud --desktop --environment --tmux');
const SILENCE_HOOKS = ['--bare', '--safe-mode'];
// A resumed conversation returns to its worktree by itself, where the flag would make another.
export const MAKE_WORKTREE = ['--worktree', '-w'];

export function splitClaudeArgv(argv: string[]): Argument[] {
  // Claude has hidden flags, and gains new ones. A word after one is more likely its value than a prompt.
  const optional = argv.filter((word) => /^-(-|.$)/.test(word) && ![...SWITCHES, ...TAKE_MANY].includes(word));
  return splitArgv(argv, { one: TAKE_ONE, optional, many: TAKE_MANY });
}

export function hasPrompt(argv: string[]): boolean {
  return splitClaudeArgv(argv).some(({ flag, values }) => flag === null && values.length > 0);
}

/** `--resume` also takes a name or a search term, which only Claude can turn into an id. */
export function isConversationId(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

export function readHeadedArgv(argv: string[]): ArgvReading {
  const args = splitClaudeArgv(argv);
  for (const argument of args) {
    if (isOneOf(argument, LEAVE_THE_TERMINAL)) {
      refuse(argument, "Claude Code would not stay in the agent's terminal. Leave it out, or use --headless instead.");
    }
    if (isOneOf(argument, SILENCE_HOOKS)) {
      refuse(argument, 'it turns off the hooks through which Nexus follows Claude Code. Leave it out.');
    }
  }
  const resumed = lastValue(args, RESUME) ?? '';
  const forks = args.some(({ flag }) => flag === '--fork-session');
  const continues = !forks && args.some((argument) => isOneOf(argument, ['--continue', '-c']));
  const runsOnce = (argument: Argument): boolean =>
    argument.flag === null || isOneOf(argument, [...PICK_CONVERSATION, ...MAKE_WORKTREE]);
  return {
    resumeId: isConversationId(resumed) && !forks ? resumed : null,
    revivalArgv: wordsOf(args.filter((argument) => !runsOnce(argument))),
    ...(continues && { forkArgv: ['--fork-session', ...argv] }),
  };
}
