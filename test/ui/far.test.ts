import { expect, test } from 'vitest';
import { statusOptions } from '../../src/backends/tmux/status.js';
import { onMachine } from '../../src/client/far-launch.js';
import { farAgent } from '../../src/protocol/far-views.js';
import type { Machine } from '../../src/protocol/machine.js';
import type { Item } from '../../src/protocol/row.js';
import { plain } from '../../src/text/paint.js';
import { Transcript } from '../../src/text/transcript.js';
import { agentLine, agentSheet, agentTable } from '../../src/ui/agents.js';
import { answeredLines } from '../../src/ui/answered.js';
import { MarkdownTranscript } from '../../src/ui/markdown.js';
import { hitLine } from '../../src/ui/search.js';
import { frameOf } from '../../src/ui/top/frame.js';
import type { State } from '../../src/ui/top/state.js';
import { agent, ago, asking, NOW, row, stateWith } from './top/samples.js';

const BAD = 'x\x1b]52;c;?\x07\x9b2J\r#(id)#[blink]';
const LOST = { machine: 'box', reachable: false, lastContact: ago(200) };

function screenOf(state: State, height = 30) {
  const { lines } = frameOf(state, { width: 100, height }, NOW, plain);
  return lines.map((line) => line.trimEnd()).join('\n');
}

function down(name: string, message: string) {
  return { name, state: 'down', lastContact: ago(200), problem: { code: 'silent', message } } as Machine;
}

test('top puts unreachable agents last, with what was known and its age, and names their machines', () => {
  const agents = [{ ...asking('bea', 'git push'), ...LOST }, agent('ada', { state: 'offline' })];
  const machines = [down('box', 'It is silent.')];
  expect(screenOf(stateWith(agents, { machines }))).toMatch(
    /^Nexus +1 offline · 1 unreachable\nNo link to box for 3m\. It is silent\.\n[^]*ada[^]*bea@box .*\? waiting +unreachable · git push +3m/,
  );
  const many = ['a', 'b', 'c', 'd'].map((name) => down(name, ''));
  expect(screenOf(stateWith(agents, { machines: many }))).toContain('No link to a, b, c, d. "nexus machines" says');
});

test('tmux counts only those that a person here can attend to', () => {
  const agents = [
    { ...asking('bea', 'git push'), machine: 'gpu' },
    { ...asking('cy', 'git push'), ...LOST },
    agent('ada', { machine: 'laptop', harness: '', cwd: '', state: 'waiting' }),
  ];
  expect(statusOptions(agents, 'socket')).toMatchObject({ '@nexus_waiting': '1', '@nexus_unreachable': '1' });
});

test.each(['waiting', 'limited', 'idle'] as const)('no text of a far agent that is %s drives the terminal', (state) => {
  const questions = [{ text: BAD, options: [{ label: BAD, description: BAD }], multiple: false, free: true }];
  const request = { id: BAD, kind: 'permission', title: BAD, command: BAD, diff: BAD, always: BAD, questions } as const;
  const error = { code: 'harness_error', message: BAD } as const;
  const told = agent('bea', {
    ...{ state, harness: BAD, cwd: BAD, project: BAD, role: BAD, detail: BAD, resetsAt: BAD, launchedBy: BAD },
    requests: state === 'waiting' ? [request] : [],
    lastTurn: { turn: 1, outcome: 'failed', error, at: ago(1), summary: BAD, seen: false },
  });
  const far = { ...told, ...farAgent.parse(told), machine: 'box' };
  const items: Item[] = [
    { kind: 'input', text: BAD, from: BAD },
    { kind: 'notice', text: BAD, by: BAD },
    { kind: 'command', name: BAD },
    { kind: 'plan', entries: [{ text: BAD, status: 'pending' }] },
    {
      kind: 'tool',
      tool: 'shell',
      id: BAD,
      name: BAD,
      title: BAD,
      input: {},
      diff: BAD,
      status: 'failed',
      output: BAD,
    },
    { kind: 'delta', of: 'text', text: BAD },
    { kind: 'turn_end', outcome: 'failed', error: { code: BAD, message: BAD } },
  ];
  const record = items.map(row);
  const transcripts = [new Transcript('bea@box', plain), new MarkdownTranscript('bea@box')];
  const shown = [
    ...[agentLine, agentSheet].map((show) => show(far, plain)),
    agentTable([far], plain),
    answeredLines({ ...far, answered: { request, allow: true, always: true, reasonSentAs: null } }),
    ...record.map((each) => hitLine({ ...each, sessionId: 's_bea', agent: 'bea@box' }, 'x', plain)),
    ...transcripts.flatMap((transcript) => record.map((each) => transcript.add(each))),
    screenOf(stateWith([far], { record, machines: [down('gpu', BAD)] }), 60),
  ];
  expect(shown.filter((text) => /[^\P{Cc}\n]/u.test(text))).toEqual([]);
  expect(statusOptions([far], 'socket')['@nexus_news']).not.toMatch(/(?<!#)#[([]/);
});

test.each([
  ['/home/me/shop', undefined, '~/shop'],
  ['/home/me', undefined, '~'],
  ['/home/me/..shop', '../app', '~/..shop/../app'],
  ['/home/meg', undefined, '/home/meg'],
  ['/srv', 'app', '/srv/app'],
  ['/srv', '~/app', '~/app'],
  ['/srv', '/home/me/app', '/home/me/app'],
])('from %s, the directory %s is %s over there', (here, given, sent) => {
  expect(onMachine({ on: 'box' }, given, () => here, '/home/me').cwd).toBe(sent);
});
