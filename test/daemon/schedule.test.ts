import { expect, onTestFinished, test, vi } from 'vitest';
import { Alarms } from '../../src/daemon/alarms.js';
import type { Recipient } from '../../src/daemon/mail/mailbox.js';
import { keepSchedule } from '../../src/daemon/mail/schedule.js';
import { newId } from '../../src/protocol/ids.js';
import { LIMITS } from '../../src/protocol/limits.js';
import { THE_PERSON } from '../../src/protocol/principal.js';
import { scratchDirectory } from '../support/scratch.js';
import { postOffice } from './post-office.js';

const HOUR = 3_600_000;

/** The mail parts on a clock of the test's own, with one recipient who is paused. */
function office(home = scratchDirectory()) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  const parts = postOffice(home);
  const alarms = new Alarms((error) => parts.faults.report('alarm', error));
  onTestFinished(() => void vi.useRealTimers());
  const to = parts.courier.open({
    party: { id: 's_ada', label: 'ada' },
    acceptFrom: null,
    standing: { presence: { state: 'idle' }, paused: true, limited: false, stopped: false, turn: 0 },
    expectMail() {},
  } as Recipient);
  keepSchedule({ ...parts, alarms });
  return {
    ...parts,
    home,
    alarms,
    send: (body: string, inMs?: number) =>
      parts.intake.accept({ id: newId('m'), from: THE_PERSON, to, body, at: inMs && Date.now() + inMs }),
    queue: () => parts.journal.openFor('s_ada').map(({ letter }) => letter.body.slice(0, 10)),
  };
}

test('timed mail outlasts a failed revival, a compaction and a suspend, and goes behind what is queued', async () => {
  const first = office();
  await first.send('later', 2 * HOUR);
  await first.send('sooner', HOUR);
  await first.send('far', 1000 * HOUR);
  await first.send('x'.repeat(LIMITS.bodyBytes));
  first.receipts.failAll('s_ada', { code: 'revive_failed', message: 'It did not start.' });
  expect(first.queue()).toEqual([]);
  await first.send('plain');
  first.alarms.stop();

  const second = office(first.home);
  vi.setSystemTime(Date.now() + 3 * HOUR);
  expect(second.queue()).toEqual(['plain']);
  vi.advanceTimersToNextTimer();
  expect(second.queue()).toEqual(['plain', 'sooner', 'later']);
  expect(office(first.home).queue()).toEqual(['plain', 'sooner', 'later']);
});

test('timed mail that the disk refuses at its time goes once there is room', async () => {
  const { send, queue, journal, reported } = office();
  await send('timed', HOUR);
  vi.spyOn(journal, 'commitToTail').mockImplementationOnce(() => {
    throw new Error('ENOSPC');
  });
  vi.advanceTimersByTime(HOUR);
  expect([queue(), reported]).toEqual([[], ['Timed mail has to wait: Error: ENOSPC']]);
  vi.advanceTimersToNextTimer();
  expect(queue()).toEqual(['timed']);
});

test('timed mail has a limit of its own, and keeps no other mail out', async () => {
  const { send, queue } = office();
  const body = 'x'.repeat(LIMITS.bodyBytes);
  await Promise.all(Array.from({ length: LIMITS.queuedBytes / body.length }, () => send(body, HOUR)));
  await expect(send('one more', HOUR)).rejects.toThrow('all the timed mail that it can hold');
  await send('plain');
  expect(queue()).toEqual(['plain']);
});
