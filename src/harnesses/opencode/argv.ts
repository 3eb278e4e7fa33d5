import type { ArgvReading } from '../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, wordsOf, type Argument } from '../shared/argv.js';

export const MODEL = ['-m', '--model'];
export const AGENT = ['--agent'];
const SESSION = ['-s', '--session'];
const FORK = ['--fork'];
const PROMPT = ['--prompt'];
const CONTINUE = ['-c', '--continue'];
const PICKS_CONVERSATION = [...SESSION, ...CONTINUE, ...FORK];
const WITHOUT_PLUGINS = ['--pure', '--mini'];
const NO_TUI = ['-h', '--help', '-v', '--version'];
/** As a first plain word, these are not the project's directory. */
export const SUBCOMMANDS = (
  'acp agent attach auth completion console db debug export generate github import mcp models plug plugin pr ' +
  'providers run serve session stats uninstall upgrade web'
).split(' ');
const AUTO = ['--auto', '--yolo', '--dangerously-skip-permissions'];
/** What `opencode acp` takes and Nexus does not set itself. */
const ACP_FLAGS = ['--print-logs', '--log-level', '--pure'];

const GRAMMAR = {
  one: [...MODEL, ...AGENT, ...SESSION, ...PROMPT, '--log-level', '--port', '--hostname', '--mdns-domain'],
  many: ['--cors'],
};

/** What the bridge has to know of an argv. */
export interface Flags {
  /** As `provider/model`. */
  model?: string;
  agent?: string;
  /** The TUI submits a prompt by itself. It does so only on its home screen. */
  prompts: boolean;
  /** It says which conversation to open. */
  picks: boolean;
  /** The TUI opens a copy of a conversation, a little after it has started. */
  forks: boolean;
  acpArgv: string[];
}

export function split(argv: string[]): Argument[] {
  return splitArgv(argv, GRAMMAR);
}

export function readFlags(argv: string[]): Flags {
  const args = split(argv);
  const has = (flags: string[]): boolean => args.some((argument) => isOneOf(argument, flags));
  return {
    model: lastValue(args, MODEL),
    agent: lastValue(args, AGENT),
    prompts: Boolean(lastValue(args, PROMPT)) && !has(PICKS_CONVERSATION),
    picks: has(PICKS_CONVERSATION),
    forks: has(FORK),
    acpArgv: wordsOf(args.filter((argument) => isOneOf(argument, ACP_FLAGS))),
  };
}

export function readHeadedArgv(argv: string[]): ArgvReading {
  const args = split(argv);
  const blocker = args.find((argument) => isOneOf(argument, WITHOUT_PLUGINS));
  if (blocker) refuse(blocker, 'it keeps OpenCode from loading the plugin that delivers mail. Leave it out.');
  const query = args.find((argument) => isOneOf(argument, NO_TUI));
  if (query) refuse(query, 'OpenCode would print its answer and exit. Run it without Nexus.');
  const word = args.find(({ flag }) => flag === null);
  if (word && SUBCOMMANDS.includes(word.words[0] ?? '')) {
    const instead = word.words[0] === 'run' ? 'Use --headless and --initial-prompt' : 'For a directory, use --cwd';
    refuse(word, `it is a subcommand, and Nexus runs only OpenCode's own TUI. ${instead} before the harness name.`);
  }
  return reading(args);
}

export function readHeadlessArgv(argv: string[]): ArgvReading {
  const args = split(argv);
  const stray = args.find((argument) => !isOneOf(argument, [...MODEL, ...AGENT, ...SESSION, ...ACP_FLAGS]));
  if (stray) refuse(stray, `headless OpenCode does not take it. ${insteadOf(stray)}`);
  return reading(args);
}

function reading(args: Argument[]): ArgvReading {
  const model = args.findLast((argument) => isOneOf(argument, MODEL));
  if (model && !/^[^/]+\/./.test(model.values[0] ?? '')) {
    refuse(model, 'OpenCode names a model as provider/model. "opencode models" lists them.');
  }
  const forks = args.some((argument) => isOneOf(argument, FORK));
  const continues = args.some((argument) => isOneOf(argument, CONTINUE));
  return {
    ...(continues && !forks && { forkArgv: [...wordsOf(args), ...FORK] }),
    resumeId: forks ? null : (lastValue(args, SESSION) ?? null),
    revivalArgv: wordsOf(args.filter((argument) => !isOneOf(argument, [...PICKS_CONVERSATION, ...PROMPT]))),
  };
}

function insteadOf(argument: Argument): string {
  if (isOneOf(argument, PROMPT)) return 'Use --initial-prompt before the harness name.';
  if (isOneOf(argument, AUTO)) return 'Use --permissions allow before the harness name.';
  if (isOneOf(argument, PICKS_CONVERSATION)) return 'Name the conversation with -s <id>, or launch with --tui.';
  if (argument.flag === null || argument.flag === '--cwd') return 'For a directory, use --cwd before the harness name.';
  return 'Leave it out, or launch with --tui.';
}
