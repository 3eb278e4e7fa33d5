// The use of all agents there have been, with each turn once.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { paths } from '../../install/home.js';
import { groupBy } from '../../protocol/usage-report.js';
import { keptAccounts, type Account, type UsedTurn } from '../../store/kept-usage.js';
import { checkRecordFormat, recordPath, rowsBackward } from '../../store/record.js';
import type { Daemon } from '../daemon.js';
import { projectOf } from '../tasks/origins.js';
import { emptyAccount, endedTurns, openTurn } from './accounts.js';

type Parts = Pick<Daemon, 'home' | 'roster' | 'tasks'>;
type Work = Generator<undefined>;

export type Found = Account & { removed: boolean };

/** Living agents first. `pace` runs the reading, and lets other requests in between its steps. */
export async function gatherUsage(
  parts: Parts,
  project: string | undefined,
  pace: (work: Work) => Promise<void>,
): Promise<Found[]> {
  const fits = (actual: string | null): boolean =>
    project === undefined || project.toLowerCase() === actual?.toLowerCase();
  const found: Found[] = [];
  function* read(): Work {
    // Records first: whatever leaves one meanwhile has been put by before that.
    for (const member of parts.roster.all({ project })) {
      const record = recordPath(parts.home, member.id);
      const account = { ...emptyAccount(parts, member), turns: openTurn(parts.home, member), removed: false };
      checkRecordFormat(record);
      for (const ended of endedTurns(record)) yield void (ended && account.turns.push(ended));
      found.push(account);
    }
    const known = new Set<string>();
    for (const kept of keptAccounts(parts.home)) {
      if (kept?.task) for (const turn of kept.turns) known.add(`${kept.task} ${keyOf(turn)}`);
      yield void (kept && fits(kept.project) && found.push({ ...kept, removed: true }));
    }
    for (const { task, turns } of found) if (task) for (const turn of turns) known.add(`${task} ${keyOf(turn)}`);
    for (const account of ofEarlierReleases(parts, known))
      yield void (account && fits(account.project) && found.push(account));
  }
  await pace(read());
  return groupBy(found, ({ sessionId, name, task }) => sessionId || `${task} ${name}`).map(([, all]) => merge(all));
}

function keyOf({ turn, at, unended }: UsedTurn): string {
  return `${turn} ${unended ? 'unended' : at}`;
}

/** The accounts of one agent as one. It goes by what it is now, or else by what it was last. */
function merge(accounts: Found[]): Found {
  const turns = groupBy(accounts, ({ createdAt }) => createdAt).flatMap(([, ofLife]) => {
    const all = ofLife.flatMap((account) => account.turns);
    const ended = new Set(all.flatMap(({ turn, unended }) => (unended ? [] : turn)));
    const counted = all.filter(({ turn, unended }) => !unended || !ended.has(turn));
    return [...new Map(counted.map((turn) => [keyOf(turn), turn])).values()];
  });
  return { ...accounts.reduce((chosen, next) => (chosen.removed ? next : chosen)), turns };
}

/** They put no use by, but did keep the records of a task's agents. One whose last turn is known is not read. */
function* ofEarlierReleases({ home, tasks }: Parts, known: Set<string>): Generator<Found | undefined> {
  for (const task of [...tasks.board.file.tasks.values()].filter(({ wentFar }) => !wentFar)) {
    const directory = paths.taskRecords(home, task.id);
    const isNew = (turn: UsedTurn | undefined): turn is UsedTurn => !!turn && !known.has(`${task.id} ${keyOf(turn)}`);
    for (const entry of existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : []) {
      const record = join(directory, entry.name);
      if (!entry.isFile() || !isNew(lastEndedTurn(record))) continue;
      const turns: UsedTurn[] = [];
      for (const turn of endedTurns(record)) yield void (isNew(turn) && turns.push(turn));
      for (const turn of turns) known.add(`${task.id} ${keyOf(turn)}`);
      const who = { sessionId: '', createdAt: '', name: basename(record, '.jsonl'), task: task.id };
      yield { ...who, project: projectOf(tasks.origins.of(task)), turns, removed: true };
    }
    yield;
  }
}

function lastEndedTurn(record: string): UsedTurn | undefined {
  for (const { row } of rowsBackward(record)) if (row.kind === 'turn_end') return row;
  return undefined;
}
