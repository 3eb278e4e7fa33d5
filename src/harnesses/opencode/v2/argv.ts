import type { ArgvReading } from '../../harness.js';
import { isOneOf, lastValue, refuse, splitArgv, wordsOf, type Argument } from '../../shared/argv.js';

const MODEL = ['-m', '--model'];
const AGENT = ['--agent'];
const SESSION = ['-s', '--session'];
const CONTINUE = ['-c', '--continue'];
const FORK = ['--fork'];
const PROMPT = ['--prompt'];
const AUTO = ['--auto', '--yolo', '--dangerously-skip-permissions'];
const LOGS = ['--log-level', '--print-logs'];
const ONCE = [...SESSION, ...CONTINUE, ...FORK, ...PROMPT];
/** Nexus does what these ask through the server, so they work in both modes. */
const TRANSLATED = [...MODEL, ...AGENT, ...ONCE, '--standalone'];
const OF_OPENCODE_1 = ['--pure', '--mini', '--port', '--hostname', '--mdns', '--mdns-domain', '--cors'];
const STARTS_NO_AGENT = ['-h', '--help', '-v', '--version', '--wizard', '--completions'];
export const SUBCOMMANDS =
  'acp api auth debug mcp mini models pair plugin reload run serve service session stats uninstall update upgrade'.split(
    ' ',
  );

const GRAMMAR = {
  one: [
    ...[...MODEL, ...AGENT, ...SESSION, ...PROMPT],
    ...['--log-level', '--server', '--completions', '--port', '--hostname', '--mdns-domain'],
  ],
  many: ['--cors'],
};

export interface Model {
  providerID: string;
  id: string;
  variant?: string;
}

/** What the bridge has to know of an argv. */
export interface Flags {
  model?: Model;
  agent?: string;
  prompt?: string;
  session?: string;
  continues: boolean;
  forks: boolean;
  serverArgv: string[];
  tuiArgv: string[];
  /** What an agent that was launched on OpenCode 1 still has stored. */
  leftOut: string[];
}

export function split(argv: string[]): Argument[] {
  return splitArgv(argv, GRAMMAR);
}

export function readFlags(argv: string[]): Flags {
  const args = split(argv);
  const among = (flags: string[]): Argument[] => args.filter((argument) => isOneOf(argument, flags));
  const passed = args.filter((argument) => !isOneOf(argument, TRANSLATED) && !objection(argument));
  return {
    model: modelOf(lastValue(args, MODEL) ?? ''),
    agent: lastValue(args, AGENT),
    prompt: lastValue(args, PROMPT),
    session: lastValue(args, SESSION),
    continues: among(CONTINUE).length > 0,
    forks: among(FORK).length > 0,
    serverArgv: wordsOf(passed.filter((argument) => isOneOf(argument, LOGS))),
    tuiArgv: wordsOf(passed),
    leftOut: wordsOf(args.filter(objection)),
  };
}

/** A revival refuses nothing, since nobody can change a stored argv. The bridge leaves out what it must. */
export function readHeadedArgv(argv: string[], revival = false): ArgvReading {
  const args = split(argv);
  for (const argument of revival ? [] : args) {
    const why = objection(argument);
    if (why) refuse(argument, why);
  }
  const { forks, continues, session } = readFlags(argv);
  return {
    resumeId: forks ? null : (session ?? null),
    revivalArgv: wordsOf(args.filter((argument) => !isOneOf(argument, ONCE))),
    forkArgv: continues && !forks && !session ? [...argv, ...FORK] : undefined,
  };
}

export function readHeadlessArgv(argv: string[], revival = false): ArgvReading {
  const reading = readHeadedArgv(argv, revival);
  const stray = split(argv).find((argument) => !isOneOf(argument, [...TRANSLATED, ...LOGS]));
  if (!stray || revival) return reading;
  const instead = isOneOf(stray, AUTO) ? 'Use --permissions allow before the harness name.' : 'Leave it out.';
  return refuse(stray, `headless OpenCode does not take it. ${instead}`);
}

/** Why neither mode can honour an argument. */
function objection(argument: Argument): string | undefined {
  const { flag, values } = argument;
  if (flag === null) return 'an agent runs no subcommand. For a directory, use --cwd before the harness name.';
  if (flag === '--server') return 'each agent has a server of its own, with its name and tools. Leave it out.';
  if (isOneOf(argument, OF_OPENCODE_1)) return 'only OpenCode 1 has it, and this is OpenCode 2. Leave it out.';
  if (isOneOf(argument, STARTS_NO_AGENT)) return 'with it OpenCode starts no conversation. Leave it out.';
  if (flag === '--log-level' && values[0] !== values[0]?.toLowerCase()) return 'OpenCode 2 wants it in lower case.';
  if (isOneOf(argument, MODEL) && !modelOf(values[0] ?? '')) {
    return 'OpenCode names a model as provider/model. "opencode models" lists them.';
  }
}

/** As `--model` takes it. */
export function nameOf({ providerID, id, variant }: Model): string {
  return `${providerID}/${id}${variant && variant !== 'default' ? `#${variant}` : ''}`;
}

function modelOf(name: string): Model | undefined {
  const [, providerID, id, variant] = /^([^/#]+)\/([^#]+)(?:#(.+))?$/.exec(name) ?? [];
  return providerID && id ? { providerID, id, variant } : undefined;
}
