import { messageOf } from '../../../protocol/errors.js';
import { isSamePlace } from '../../../system/paths.js';
import { findProgram, type Environment } from '../../../system/programs.js';
import { isOneOf, wordsOf, type Argument } from '../../shared/argv.js';
import { positionOf } from '../../shared/invoked.js';
import type { Sighting, Suspect } from '../../sighting.js';
import { identify, isTitled, type Store, type Stored } from './identify.js';
import { glanceAt } from './screen.js';

const LIKELY_LIVE_MS = 15 * 60_000;

const UNSURE =
  'Neither its title nor its screen shows which conversation it has open. Go to the end of that conversation, give it ' +
  'a name of its own with /rename, and try again. Or exit it, and launch it with the "-s" that it then prints.';
const ELSEWHERE =
  'Its conversation runs on a server that it has joined. Exit it, and launch OpenCode with "-s" and that conversation.';

/** The program of a TUI, as that was started. */
export interface Installed {
  program: string;
  cwd: string;
  env: Environment;
}

/** Where the generations differ. */
export interface Ways {
  split(argv: string[]): Argument[];
  subcommands: string[];
  /** Whether its turns end with it, and do not run in a service. */
  runsTurns(argv: string[]): boolean;
  withStore<T>(installed: Installed, use: (store: Store) => Promise<T>): Promise<T>;
}

export async function sightTui(suspect: Suspect, ways: Ways): Promise<Sighting | undefined> {
  const { cwd, env } = suspect;
  const at = positionOf('opencode', suspect.argv);
  if (at === -1) return undefined;
  const args = ways.split(suspect.argv.slice(at + 1));
  const word = args.find(({ flag }) => flag === null)?.words[0] ?? '';
  // Any other plain word is its directory, which the process has gone to.
  const argv = wordsOf(args.filter(({ flag }) => flag !== null));
  if (word === 'attach' || args.some((each) => isOneOf(each, ['--server']))) return { argv, doubt: ELSEWHERE };
  if (ways.subcommands.includes(word)) return undefined;

  const program = findProgram(suspect.argv[at] ?? '', env, cwd) ?? findProgram('opencode', env, cwd) ?? 'opencode';
  const look = (store: Store): Promise<Sighting> => lookAt(suspect, argv, store, ways.runsTurns(argv));
  try {
    return await ways.withStore({ program, cwd, env }, look);
  } catch (error) {
    return { argv, doubt: `OpenCode did not list its conversations (${messageOf(error)}). Try again.` };
  }
}

async function lookAt(suspect: Suspect, argv: string[], store: Store, runsTurns: boolean): Promise<Sighting> {
  const { cwd, env, startedAt } = suspect;
  const title = /^(1|true)$/i.test(env.OPENCODE_DISABLE_TERMINAL_TITLE ?? '') ? '' : suspect.title;
  const { isHome, busyWith, transcript } = glanceAt(suspect.screen);
  const all = await store.list();
  const found = isHome && !isTitled(title) ? null : await identify(all, store, title, transcript);
  if (found === undefined) return { argv, doubt: busyWith ? `It is busy with ${busyWith}. ${UNSURE}` : UNSURE };

  // A killed OpenCode leaves its turn open for ever. Nothing tells whose a turn is, so one off screen may be this TUI's.
  const open = all.filter(({ busySince = 0 }) => busySince > startedAt);
  const isNear = ({ directory, busySince = 0 }: Stored): boolean =>
    busySince > Date.now() - LIKELY_LIVE_MS && isSamePlace(directory, cwd);
  const other = runsTurns && open.some(isNear) ? 'a turn in another conversation of its directory' : undefined;
  const reason = found && open.includes(found) ? 'a turn' : (busyWith ?? other);
  return { argv, cwd: found?.directory, conversation: found?.id ?? null, busyWith: reason };
}
