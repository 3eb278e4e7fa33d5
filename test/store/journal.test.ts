import fs, { appendFileSync, cpSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { listDamaged } from '../../src/store/damaged.js';
import { findMessage, newestMessages, readKeys } from '../../src/store/history.js';
import { Journal } from '../../src/store/journal.js';
import { scratchDirectory } from '../support/scratch.js';

const open = (home: string) => new Journal(home, (error) => expect.unreachable(String(error)));
const liveFile = (home: string) => join(home, 'journal/messages.jsonl');
const all = (journal: Journal) => newestMessages(journal, { limit: 1e9, matches: () => true });

function draft(number: number, body = 'text') {
  const [from, to] = [
    { id: 'human', label: 'human' },
    { id: 's_a', label: 'ada' },
  ];
  const letter = { from, to, body, timing: 'interrupt' as const, key: `k${number}`, awaited: false, acceptedAt: '' };
  return { id: `m_${number}`, state: 'queued' as const, attempt: 1, hop: 0, letter };
}

test('a replay gives back what was synced, through compactions and torn last lines', async () => {
  const step = fc.oneof(
    fc.record({ accept: fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('"letter":\n', 'x'.repeat(400_000))) }),
    fc.record({ which: fc.nat(), state: fc.constantFrom('sending', 'done', 'done', 'failed', 'cancelled') }),
    fc.record({ torn: fc.constantFrom('', '{"id":"m_0","sta') }),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const home = scratchDirectory();
    let journal = open(home);
    const expected: { id: string; state: string; letter: { body: string } }[] = [];
    for (const each of steps) {
      if ('accept' in each) {
        const { id, state } = await journal.accept(draft(expected.length, each.accept));
        expected.push({ id, state, letter: { body: each.accept } });
      } else if ('torn' in each) {
        journal.sync();
        appendFileSync(liveFile(home), each.torn);
        journal = open(home);
      } else {
        const message = journal.openFor('s_a')[each.which % journal.openFor('s_a').length];
        if (message) journal.commit(message, { state: each.state });
        if (message) expected.find(({ id }) => id === message.id)!.state = each.state;
      }
    }
    const reopened = open(home);
    expect(all(reopened)).toMatchObject(expected);
    expect(readKeys(reopened).size).toBe(expected.length);
    expect(listDamaged(home)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a kill at any point of a compaction loses and doubles nothing, and afterwards only live work is in memory', async () => {
  const home = scratchDirectory();
  const journal = open(home);
  journal.commit(await journal.accept(draft(0)), { state: 'done' });
  await journal.accept(draft(1));

  const moments: string[] = [];
  for (const name of ['writeFileSync', 'fdatasyncSync', 'renameSync', 'fsyncSync'] as const) {
    const real = fs[name] as (...args: unknown[]) => void;
    vi.spyOn(fs, name).mockImplementation((...args: unknown[]) => {
      real(...args);
      moments.push(scratchDirectory());
      cpSync(home, moments.at(-1)!, { recursive: true });
    });
  }
  syncBuiltinESMExports();
  await journal.accept(draft(2, 'x'.repeat(1 << 20)));
  vi.restoreAllMocks();
  syncBuiltinESMExports();

  expect(moments.length).toBeGreaterThanOrEqual(10);
  for (const moment of moments) {
    const after = open(moment);
    expect([...after.archive.search(''), ...after.recent()].map(({ id }) => id)).toEqual(['m_0', 'm_1', 'm_2']);
  }
  expect([...open(home).recent()].map(({ id }) => id)).toEqual(['m_1', 'm_2']);
  expect(findMessage(journal, 'm_0')).toMatchObject({ state: 'done' });

  journal.archive.removeOlderThan(Date.now() + 60_000);
  expect(all(journal).map(({ id }) => id)).toEqual(['m_1', 'm_2']);
});

test('a damaged record is set aside, and its message is not sent a second time', async () => {
  const home = scratchDirectory();
  const journal = open(home);
  journal.commit(await journal.accept(draft(0)), { state: 'done' });
  await journal.accept(draft(1));
  writeFileSync(liveFile(home), readFileSync(liveFile(home), 'utf8').replace('"done"', '"d\0ne'));

  for (const reopened of [open(home), open(home)]) {
    expect(all(reopened)).toMatchObject([{ state: 'failed', error: { code: 'outcome_unknown' } }, { state: 'queued' }]);
  }
  expect(listDamaged(home).map((path) => readFileSync(path, 'utf8'))).toEqual([expect.stringContaining('"d\0ne')]);
});

test('a search since a time reads no segment that was written before it', () => {
  const home = scratchDirectory();
  const journal = open(home);
  for (const seq of [1, 3]) journal.archive.write(seq + 1, [{ ...draft(seq), seq, state: 'done' }]);
  utimesSync(join(home, 'journal/archive-2.jsonl'), 1, 1);
  const found = (since?: number) =>
    newestMessages(journal, { limit: 50, matches: () => true, since }).map(({ id }) => id);
  expect(found()).toEqual(['m_1', 'm_3']);
  expect(found(2000)).toEqual(['m_3']);
});
