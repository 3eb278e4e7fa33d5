import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitCommand } from '../../src/cli/machines.js';
import { readAnswers } from '../../src/daemon/machines/dial/answers.js';
import { explainAnswer, explainEnd } from '../../src/daemon/machines/dial/explain.js';
import { answerLine, markerOf } from '../../src/transport/link-marker.js';

const BOX = { name: 'box', route: { destination: 'box', command: null, found: null } };

test('an answer is found after any banner, in any pieces, and what follows it is left whole', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), fc.uint8Array(), fc.integer({ min: 1, max: 80 }), async (banner, rest, size) => {
      const lines = answerLine('n', 'hello').trimStart() + answerLine('n', 'up', '/home/zoë');
      const bytes = Buffer.concat([banner, Buffer.from(lines), rest]);
      const input = new PassThrough();
      const reading = readAnswers(input, markerOf('n'), ({ word }) => word !== 'hello');
      for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
      expect(await reading).toEqual({ word: 'up', detail: '/home/zoë' });
      expect(await buffer(input.end())).toEqual(Buffer.from(rest));
    }),
  );
});

test.each([
  ['unknown_destination', 'ssh: Could not resolve hostname box: nodename nor servname provided, or not known'],
  ['unknown_destination', 'Error: no container with name or ID "work" found: no such container'],
  ['unknown_destination', 'Error from server (NotFound): pods "work" not found'],
  ['no_answer', 'ssh: Could not resolve hostname box: Temporary failure in name resolution'],
  ['no_answer', 'ssh: connect to host box port 22: Connection refused'],
  ['no_answer', 'ssh: connect to host box port 22: Permission denied'],
  ['no_answer', 'Connection timed out during banner exchange'],
  ['no_answer', 'Error: can only create exec sessions on running containers: container state improper'],
  ['closed', 'kex_exchange_identification: read: Connection reset by peer'],
  ['refused_login', 'me@box: Permission denied (publickey,password).\r\nConnection closed by UNKNOWN port 65535'],
  ['refused_login', 'Received disconnect from 192.0.2.1 port 22:2: Too many authentication failures'],
  ['refused_login', 'sudo: a terminal is required to read the password'],
  ['no_program', '/home/me/.ssh/config: line 3: Bad configuration option: usekeychain'],
])('%s: %s', (fault, said) => {
  const error = explainEnd(BOX, said, { loggedIn: false });
  expect(error.fault).toBe(fault);
  expect(error.message).toContain(said.split('\r')[0]!.replace(/\.$/, ''));
});

test('what a start-up file prints after the login is not taken for a refusal', () => {
  expect(explainEnd(BOX, 'git@example.com: Permission denied (publickey).', { loggedIn: true }).fault).toBe('closed');
});

test('far words are cut short, and cannot drive a terminal', () => {
  const { message } = explainAnswer(BOX, { word: 'far_daemon', detail: `\x1b]0;title\x07${'x'.repeat(5000)}` });
  expect(message).toMatch(/^[ -~]{300,400}$/);
});

test('--command is split as a shell would, and nothing in it is run or looked up', () => {
  expect(splitCommand(`ssh -F "my cfg" 'it'\\''s' "$HOME" '$(id)' a*b ''`)).toEqual([
    ...['ssh', '-F', 'my cfg', "it's"],
    ...['$HOME', '$(id)', 'a*b', ''],
  ]);
  expect(() => splitCommand('ssh box; id')).toThrow('its ";" would do nothing');
  expect(() => splitCommand('ssh $BOX')).toThrow('its "$" would do nothing');
  expect(() => splitCommand('ssh "box')).toThrow('not closed');
  expect(() => splitCommand(' ')).toThrow('is empty');
});
