import { messageOf } from '../../../protocol/errors.js';
import { findProgram, type Environment } from '../../../system/programs.js';
import { isOneOf, wordsOf, type Argument } from '../../shared/argv.js';
import { positionOf } from '../../shared/invoked.js';
import type { Sighting, Suspect } from '../../sighting.js';
import { identify, isTitled, type Store } from './identify.js';
import { glanceAt } from './screen.js';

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

  const title = /^(1|true)$/i.test(env.OPENCODE_DISABLE_TERMINAL_TITLE ?? '') ? '' : suspect.title;
  const { isHome, busyWith, transcript } = glanceAt(suspect.screen);
  if (isHome && !isTitled(title)) return { argv, conversation: null, busyWith };
  const program = findProgram(suspect.argv[at] ?? '', env, cwd) ?? findProgram('opencode', env, cwd) ?? 'opencode';
  try {
    const found = await ways.withStore({ program, cwd, env }, (store) => identify(store, title, transcript));
    if (!found) return { argv, doubt: busyWith ? `It is busy with ${busyWith}. ${UNSURE}` : UNSURE };
    // One from before this process is what a killed one has left.
    const isInTurn = (found.busySince ?? 0) > suspect.startedAt;
    return { argv, cwd: found.directory, conversation: found.id, busyWith: isInTurn ? 'a turn' : busyWith };
  } catch (error) {
    return { argv, doubt: `OpenCode did not list its conversations (${messageOf(error)}). Try again.` };
  }
}
