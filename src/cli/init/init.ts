import { appendFileSync, lstatSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { TEAM_FILE_NAME, teamFile, type TeamFile } from '../../protocol/team.js';
import { readTomlFile } from '../../store/toml-file.js';
import type { InitChoices, Initialised } from '../../ui/init.js';
import type { CommandContext } from '../context.js';
import { teamFilePath } from '../team/file.js';
import { findCheckout, type Checkout } from './checkout.js';
import { commandsOf } from './commands.js';
import { additionTo, tablesFor } from './tables.js';

/** Gives the repository's team file a `[work]` table, unless it has one. No byte that is there is changed. */
export async function init({ nexus }: CommandContext): Promise<Initialised> {
  const checkout = await findCheckout(process.cwd());
  const file = join(checkout.top, TEAM_FILE_NAME);
  const team = readIfThere(file);
  const ownSetup = typeof team?.worktree === 'object' ? team.worktree.setup : undefined;
  if (team?.work) {
    const { harness = null, reviewer = null, check = null } = team.work;
    const kept = { harness, reviewer, check, setup: ownSetup ?? null };
    return { file, outcome: 'unchanged', ...kept, notes: notesOn(checkout, file, kept) };
  }

  const [harnesses = []] = await nexus.calls.collect('harnesses', {});
  const usable = harnesses.filter(({ installed, error }) => installed && !error);
  const [harness = null, reviewer = null] = usable.map(({ id }) => id);
  const { check = null, setup = null } = commandsOf(checkout.files);
  // TOML allows a key only once, whether it is a table or `worktree = true`.
  const chosen = { harness, reviewer, check, setup: team?.worktree === undefined ? setup : null };
  write(file, tablesFor(chosen, harnesses[0]?.id ?? ''), team !== undefined);
  const notes = notesOn(checkout, file, chosen);
  if (setup && !chosen.setup && ownSetup === undefined)
    notes.push(
      `A fresh worktree needs "${setup}". The file already sets "worktree", so add that yourself, as "setup" under [worktree].`,
    );
  return { file, outcome: team ? 'appended' : 'created', ...chosen, setup: ownSetup ?? chosen.setup, notes };
}

function readIfThere(file: string): TeamFile | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false }) && readTomlFile(file, teamFile);
  } catch (error) {
    throw new NexusError('bad_file', `${messageOf(error)}\nNothing was changed. Fix it, and run "nexus init" again.`);
  }
}

function write(file: string, tables: string, exists: boolean): void {
  try {
    if (exists) appendFileSync(file, additionTo(readFileSync(file, 'utf8'), tables));
    else writeFileSync(file, tables, { flag: 'wx' });
  } catch (error) {
    throw new NexusError('bad_file', `${file}: Cannot write it: ${messageOf(error)}.`);
  }
}

/** What still stands between the user and a checked task. */
function notesOn({ hasCommit }: Checkout, file: string, { harness, check }: InitChoices): string[] {
  const nearest = teamFilePath(undefined);
  return [
    !harness && 'No harness is set. Install one that "nexus harness list" shows, and set "harness" under [work].',
    !check && 'No test command is set, so tasks would land unchecked. Set "check" under [work].',
    !hasCommit && 'A task starts from a commit, and this repository has none. Make one first.',
    nearest !== realpathSync(file) && `Tasks that are added in this directory go by ${nearest}, which is nearer.`,
  ].filter((note) => note !== false);
}
