import { afterEach, expect, test, vi } from 'vitest';
import { Devices } from '../../src/daemon/devices.js';
import { Events } from '../../src/daemon/events.js';
import { ALERT_KINDS } from '../../src/protocol/choices.js';
import type { Alert } from '../../src/protocol/events.js';
import { LIMITS } from '../../src/protocol/limits.js';
import { fragmentOf, readRoute, routeOfAlert } from '../../src/protocol/web-routes.js';
import { publicAddress } from '../../src/protocol/web.js';
import { faultOfArrival } from '../../src/web/hosts.js';
import { Once } from '../../src/web/once.js';
import { createWorld } from '../support/world.js';

afterEach(() => void vi.useRealTimers());

test('a pairing code lapses, and may be typed loosely until then', () => {
  const devices = new Devices(createWorld().directory('nexus'), new Events());
  vi.useFakeTimers({ toFake: ['Date'] });
  const [typed, late] = [devices.issueCode(), devices.issueCode()];
  vi.advanceTimersByTime(LIMITS.pairingMinutes * 60_000 - 1);
  expect(devices.pair(typed.toUpperCase().replace(/.{4}/g, '$&-'), 'iPhone').name).toBe('iPhone');
  vi.advanceTimersByTime(1);
  expect(() => devices.pair(late, 'iPad')).toThrow('Run "nexus web" for another');
  expect(devices.list()).toHaveLength(1);
});

test.each([
  [' HTTPS://Box.example:443/ ', 'https://box.example'],
  ['http://localhost:9000', 'http://localhost:9000'],
  ['https://bücher.example', 'https://xn--bcher-kva.example'],
  ['http://[fd7a::1]:9000/', 'http://[fd7a::1]:9000'],
  ['', ''],
  ...['box.example', 'box.example:8443', 'ftp://box', 'https://box/nexus', 'https://box/#pair=a', 'https://box?a'].map(
    (text) => [text, undefined],
  ),
  ...['https://me:secret@box', 'https://*.example', 'https://a.example,b.example', 'javascript:1', '*'].map((text) => [
    text,
    undefined,
  ]),
])('web.url %j is read as %j', (text, origin) => {
  expect(publicAddress.safeParse(text).data).toBe(origin);
});

test.each([
  ['box.example', true],
  ['BOX.example:443', true],
  ['box.example:8443', false],
  ['evil.box.example', false],
  ['box.example.evil.example', false],
  ['localhost:80@evil.example', false],
  ['0.0.0.0:6398', false],
  ['', false],
])('with web.url, the host %j is let in: %s', (host, isLetIn) => {
  expect(faultOfArrival({ host }, 'https://box.example') === undefined).toBe(isLetIn);
});

test('the link of an alert opens what it is about', () => {
  const opened = (alert: Omit<Alert, 'text'>) => readRoute(fragmentOf(routeOfAlert({ ...alert, text: '' })));
  const request = { id: 'a_1', text: '' };
  for (const kind of ALERT_KINDS) {
    expect(opened({ kind, agent: 'shop/api@box' })).toEqual({ to: 'agent', agent: 'shop/api@box' });
    expect([opened({ kind, agent: 'nexus' }), opened({ kind, agent: 'nexus@box' })]).toEqual([
      { to: 'home' },
      { to: 'home' },
    ]);
  }
  for (const kind of ['review', 'stuck', 'budget'] as const)
    expect(opened({ kind, agent: 't_1@box', task: 't_1' })).toEqual({ to: 'task', task: 't_1' });
  expect(opened({ kind: 'waiting', agent: 't_1', task: 't_1', request })).toEqual({
    to: 'agent',
    agent: 't_1',
    request: 'a_1',
  });
});

test('an action that has failed may be tried again, and its twin under another key waits for it', async () => {
  const once = new Once();
  const steps: string[] = [];
  const act = async () => {
    steps.push('start');
    await new Promise(setImmediate);
    if (steps.push('end') === 2) throw new Error('Lost.');
    return { text: 'Done.' };
  };
  const answers = await Promise.allSettled([once.run('a', 'retry', act), once.run('b', 'retry', act)]);
  expect(answers.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
  expect(steps).toEqual(['start', 'end', 'start', 'end']);
  expect(await once.run('a', 'retry', act)).toEqual({ text: 'Done.' });
});
