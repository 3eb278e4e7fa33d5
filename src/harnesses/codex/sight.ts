import { resolve } from 'node:path';
import { argvOf } from '../../system/foreground.js';
import { argumentsOf } from '../shared/invoked.js';
import { styledRows, textOf } from '../shared/screen.js';
import type { Sighting, Suspect } from '../sighting.js';
import { commandOf, OTHER_COMMANDS, readRunningArgv } from './argv.js';
import { unsentIn } from './composer.js';
import { identify } from './sighting/identify.js';
import { openThreads } from './sighting/open-threads.js';

const WORKING = /\(\d[^()]* to interrupt\)/;
const JOBS = /\d+ background terminals? running/;
/** The lines above the composer's, where Codex says what it is at. */
const STATUS_ROWS = 5;

export async function sight(suspect: Suspect): Promise<Sighting | undefined> {
  const { pid, family, screen, title } = suspect;
  const argv = argumentsOf('codex', suspect.argv);
  const command = argv && commandOf(argv);
  if (!argv || OTHER_COMMANDS.includes(command ?? '')) return undefined;

  // npm's launcher passes its arguments on to the program itself.
  const launched = family.filter((each) => argvOf(each).slice(1).join() === argv.join());
  const threads = await openThreads(suspect, [pid, ...launched]);
  const rows = styledRows(screen).map(textOf);
  const identity = identify(threads, { rows, title, mayResume: command === 'resume' || command === 'fork' });
  const thread = 'thread' in identity ? identity.thread : undefined;

  const status = rows.slice(Math.max(0, screen.cursor.row - STATUS_ROWS)).join('\n');
  const isActive = threads.some((each) => each.isActive && (each.opener === 'this' || each === thread));
  const busyWith =
    isActive || WORKING.test(status) ? 'a turn' : JOBS.test(status) ? 'a background job' : unsentIn(screen);
  // A turn or a menu may hide what would tell, and an adoption looks again after it.
  if ('doubt' in identity && !busyWith) return { argv, doubt: identity.doubt };
  const { argv: lasting, directory = '.' } = readRunningArgv(argv);
  return {
    argv: lasting,
    cwd: thread?.cwd ?? resolve(suspect.cwd, directory),
    conversation: thread?.id ?? null,
    busyWith,
  };
}
