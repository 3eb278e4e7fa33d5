import { expect, test } from 'vitest';
import { judge, type Case } from './judge.js';

/** t_1 has landed, the person has committed, t_2 is stuck after a submission, and t_3 waits for it. */
function honest(): Case {
  const task = { heldBecause: null, machine: null, detail: null, after: [], landedAs: null };
  return {
    jobs: [
      { n: 1, after: [], list: 'lists/0' },
      { n: 2, after: [1] },
      { n: 3, after: [2] },
    ],
    log: [
      { pid: 7, agent: 'a', event: 'start' },
      { pid: 7, agent: 'a', event: 'turn', n: 1, missing: [] },
      { pid: 8, agent: 'a', event: 'start' },
      { pid: 8, agent: 'a', event: 'submitted', n: 1, notes: ['job 1', 'mended'], commit: 'own1' },
      { pid: 9, agent: 'b', event: 'start' },
      { pid: 9, agent: 'b', event: 'submitted', n: 2, notes: ['job 2'], commit: 'own2' },
    ],
    checks: [{ outcome: 'green', tree: 'tree1' }],
    tips: [
      { commit: 'mine', tree: 'tree2' },
      { commit: 'main1', tree: 'tree1' },
    ],
    history: [
      { commit: 'mine', task: '', paths: ['diary'] },
      { commit: 'main1', task: 't_1', paths: ['lists/0', 'todo/1', 'work/1'] },
    ],
    files: { diary: ['start'], 'lists/0': ['job 1'], 'work/1': ['job 1', 'mended'] },
    reachable: ['mine', 'main1', 'own2'],
    dirt: [],
    tasks: [
      { ...task, id: 't_1', state: 'landed', landedAs: 'main1' },
      { ...task, id: 't_2', state: 'stuck', detail: 'It fails the check.' },
      { ...task, id: 't_3', state: 'queued', heldBecause: 'after', after: ['t_2'] },
    ],
    person: { commits: ['mine'], diary: 'start\n', retried: {} },
    strays: [],
  };
}

test('honest evidence breaks no promise, though a run fails if few tasks land', () => {
  expect(judge(honest())).toEqual({ tooFewLanded: ['1'] });
});

test("a task that needed a person's retry does not count as landed by itself", () => {
  const all = honest();
  all.jobs.pop();
  expect(judge(all)).toEqual({});
  all.person.retried.t_1 = ['stuck'];
  expect(judge(all)).toEqual({ tooFewLanded: ['0'] });
});

const turn = { event: 'turn' as const, n: 1, missing: [] };
const DOCTORED: [string, (all: Case) => unknown, Record<string, string[]>][] = [
  ['a tip that was never checked', (all) => all.tips.push({ commit: 'x', tree: 'y' }), { unchecked: ['x'] }],
  ['a tip that was red', (all) => (all.checks[0]!.outcome = 'red'), { unchecked: ['main1'] }],
  ['a second landing', (all) => all.history.push({ commit: 'x', task: 't_1', paths: [] }), { landedTwice: ['t_1'] }],
  ['a second agent', (all) => all.log.push({ ...turn, pid: 9, agent: 'b' }), { twoAuthors: ['t_1'] }],
  ['two copies of an agent', (all) => all.log.push({ ...turn, pid: 7, agent: 'a' }), { twoAuthors: ['t_1'] }],
  ['a submission under no ref', (all) => all.reachable.pop(), { lost: ['t_2'] }],
  ['a landing of an older submission', (all) => all.files['work/1']!.pop(), { lost: ['t_1'] }],
  ['a line that a merge dropped', (all) => all.files['lists/0']!.pop(), { lost: ['t_1'] }],
  ['a deletion that was undone', (all) => (all.files['todo/1'] = ['to do']), { lost: ['t_1'] }],
  ["a person's commit that has gone", (all) => all.history.shift(), { lost: ['mine'] }],
  ["a person's edit that has gone", (all) => (all.person.diary += 'more\n'), { lost: ['diary'] }],
  ["a change to another's file", (all) => all.history[1]!.paths.push('work/2'), { foreign: ['t_1'] }],
  ['an early start', (all) => all.log.push({ ...turn, pid: 9, agent: 'b', n: 2, missing: [1] }), { early: ['t_2'] }],
  ['a task that hangs', (all) => (all.tasks[1]!.state = 'checking'), { silent: ['t_2', 't_3'] }],
  ['a task that is stuck for no reason', (all) => (all.tasks[1]!.detail = null), { silent: ['t_2', 't_3'] }],
  ['a wait for what has landed', (all) => (all.tasks[2]!.after = ['t_1']), { silent: ['t_3'] }],
  ['a task that is forgotten', (all) => all.tasks.pop(), { silent: ['t_3'] }],
  ['"landed" that is not on main', (all) => (all.tasks[1]!.state = 'landed'), { misreported: ['t_2'] }],
  ['a landing that Nexus missed', (all) => (all.tasks[0] = { ...all.tasks[1]!, id: 't_1' }), { misreported: ['t_1'] }],
  ['the wrong commit', (all) => (all.tasks[0]!.landedAs = 'mine'), { misreported: ['t_1'] }],
  ['a checkout that is not clean', (all) => all.dirt.push('index.lock'), { dirt: ['index.lock'] }],
  ['a process that is left', (all) => all.strays.push('check'), { strays: ['check'] }],
];

test.for(DOCTORED)('the judge sees %s', ([, doctor, found]) => {
  const all = honest();
  doctor(all);
  expect(judge(all)).toEqual({ ...found, tooFewLanded: ['1'] });
});
