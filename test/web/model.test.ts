import { expect, test } from 'vitest';
import type { AgentRequest } from '../../src/protocol/request.js';
import type { Task } from '../../src/protocol/task.js';
import { afterUpdate, byUrgency, EMPTY, findAgent, needsOf, notesOf } from '../../src/web/page/state/model.js';
import type { PageAgent, PageMail } from '../../src/web/wire.js';

const agent = (label: string, more: Partial<PageAgent> = {}): PageAgent => ({
  ...{ id: `s_${label}`, label, machine: null, harness: 'stand-in', standing: 'idle', since: 0, detail: '' },
  ...{ reachable: true, isOutOfHand: false, waitsOut: false, paused: false, deadLetters: 0, requests: [], turn: 1 },
  ...more,
});
const asking = (...ids: string[]) => ({
  standing: 'waiting' as const,
  requests: ids.map((id) => ({ id }) as AgentRequest),
});
const task = (id: string, more: Partial<Task>) =>
  ({ id, state: 'working', heldBecause: null, agent: null, since: '2026-01-01', ...more }) as Task;
const mail = (id: string, at = 0): PageMail => ({ id, from: 'ann', body: id, at });
const byId = <Item extends { id: string }>(items: Item[]) => Object.fromEntries(items.map((item) => [item.id, item]));
const needs = (agents: PageAgent[], tasks: Task[] = [], letters: PageMail[] = []) =>
  needsOf({ ...EMPTY, agents: byId(agents), tasks: byId(tasks), mail: byId(letters) }).map(({ key }) => key);

test('an update adds, changes and removes, and leaves the other lists the same objects', () => {
  const before = afterUpdate(EMPTY, {
    changes: { agents: byId([agent('ann'), agent('bea')]), mail: byId([mail('m_1')]) },
    moreQueued: 3,
  });
  const [busy, cy] = [agent('ann', { standing: 'busy' }), agent('cy')];

  const after = afterUpdate(before, { changes: { agents: { ...byId([busy, cy]), s_bea: null, s_never: null } } });

  expect(after).toEqual({ ...before, agents: byId([busy, cy]) });
  expect(after.mail).toBe(before.mail);
  expect([Object.keys(before.agents), after.moreQueued]).toEqual([['s_ann', 's_bea'], 3]);
  expect(afterUpdate(after, { moreQueued: 0 }).moreQueued).toBe(0);
});

test('a whole list takes the place of the old one, even when it is empty', () => {
  const before = { ...EMPTY, agents: byId([agent('ann')]), mail: byId([mail('m_1')]) };
  const changes = { agents: byId([agent('bea')]), mail: {} };
  expect(afterUpdate(before, { whole: ['agents', 'mail'], changes })).toEqual({ ...EMPTY, ...changes });
});

test('only the latest receipts are kept', () => {
  const receipts = Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`m_${at}`, { text: 'Sent.' }]));
  expect(Object.keys(afterUpdate(EMPTY, { changes: { receipts } }).receipts)).toEqual(Object.keys(receipts).slice(50));
});

test('requests come first, then troubles, tasks and mail, and within each the oldest', () => {
  const agents = [
    agent('ann', { standing: 'failed', since: 1 }),
    agent('bea', { ...asking('r_1'), since: 3 }),
    agent('cy', { ...asking('r_1', 'r_2'), since: 2 }),
  ];
  const tasks = [task('t_1', { state: 'review', since: '2026-01-02' }), task('t_2', { state: 'stuck' })];
  expect(needs(agents, tasks, [mail('m_1', 2), mail('m_2', 1)]).join()).toBe(
    's_cy r_1,s_cy r_2,s_bea r_1,s_ann 1,t_2,t_1,m_2,m_1',
  );
});

test.for<[Partial<PageAgent>, boolean]>([
  [{ standing: 'waiting' }, true],
  [{ standing: 'budget' }, true],
  [{ standing: 'limited' }, true],
  [{ standing: 'limited', waitsOut: true }, false],
  [{ standing: 'done' }, false],
  [{ standing: 'offline' }, false],
  [{ standing: 'failed', isOutOfHand: true }, false],
  [{ ...asking('r_1'), reachable: false, isOutOfHand: true }, false],
])('an agent with %j needs a person: %s', ([more, isNeedy]) => {
  expect(needs([agent('ann', more)])).toHaveLength(Number(isNeedy));
});

test('one cause is shown once, and a task that goes on by itself not at all', () => {
  const author = (more: Partial<PageAgent>) => [agent('t_1', more)];
  const its = (more: Partial<Task>) => [task('t_1', { agent: 't_1', ...more })];
  expect(needs(author(asking('r_1')), its({ heldBecause: 'waiting' }))).toEqual(['s_t_1 r_1']);
  expect(needs(author({ standing: 'limited' }), its({ heldBecause: 'limited' }))).toEqual(['s_t_1 1']);
  expect(needs(author({ standing: 'failed' }), its({ state: 'stuck' }))).toEqual(['t_1']);
  expect(needs([], [task('t_1', { state: 'queued', heldBecause: 'parallel' }), task('t_2', {})])).toEqual([]);
});

test("Nexus's own mail, from any machine, is a note and no need", () => {
  const letters = ['nexus', 'nexus@box', 'nexus-fan'].map((from) => ({ ...mail(from), from }));
  expect(needs([], [], letters)).toEqual(['nexus-fan']);
  expect(notesOf({ ...EMPTY, mail: byId(letters) })).toEqual(letters.slice(0, 2));
});

test('agents are listed by urgency and then by name, with those out of reach last', () => {
  const far = agent('a', { standing: 'waiting', reachable: false, isOutOfHand: true });
  const sorted = byUrgency([far, agent('b10'), agent('b9'), agent('z', { standing: 'failed' })]);
  expect(sorted.map(({ label }) => label)).toEqual(['z', 'b9', 'b10', 'a']);
});

test('an agent is found by its id or its address, and by nothing that every object has', () => {
  const model = { ...EMPTY, agents: byId([agent('ann'), agent('ann@box')]) };
  const found = ['s_ann', 'ann@box', 'constructor', null].map((name) => findAgent(model, name)?.label);
  expect(found).toEqual(['ann', 'ann@box', undefined, undefined]);
});

test.each<[string, Partial<PageAgent>, Partial<Task>, string[]]>([
  ['a request', asking('r'), { heldBecause: 'waiting' }, ['request']],
  ['a dialog', { standing: 'waiting' }, { heldBecause: 'waiting' }, ['trouble']],
  ['a limit', { standing: 'limited' }, { heldBecause: 'limited' }, ['trouble']],
  ['mail that is held', {}, { heldBecause: 'waiting' }, ['task']],
  ['a limit of an author that is offline', { standing: 'offline' }, { heldBecause: 'limited' }, ['task']],
  ['a budget', { standing: 'budget' }, { heldBecause: 'budget' }, ['task']],
  ['failures that left it stuck', { standing: 'failed' }, { state: 'stuck' }, ['task']],
  ['a dialog after the submission', { standing: 'waiting' }, { state: 'review' }, ['trouble', 'task']],
  ['a limit that lifts by itself', { standing: 'limited', waitsOut: true }, { heldBecause: 'reset' }, []],
])('each cause that holds a task is shown once: %s', (_, author, work, kinds) => {
  const [agents, tasks] = [byId([agent('t_1', author)]), byId([task('t_1', { agent: 't_1', ...work })])];
  expect(needsOf({ ...EMPTY, agents, tasks }).map(({ kind }) => kind)).toEqual(kinds);
});
