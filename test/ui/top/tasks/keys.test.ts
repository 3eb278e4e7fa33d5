import { expect, test } from 'vitest';
import type { Task } from '../../../../src/protocol/task.js';
import { press, type Outcome } from '../../../../src/ui/top/keys.js';
import { withAgents, type State } from '../../../../src/ui/top/state.js';
import { wantedChanges, withChanges, withTasks } from '../../../../src/ui/top/tasks/state.js';
import { agent, ago, stateWith } from '../samples.js';
import { boardWith, filePatch, frame, lines, NEW, OLD, task, withDiff } from './samples.js';

const key = (name: string) => ({ name, text: [...name].length === 1 ? name : undefined });
const changed = (state: State, ...tasks: Task[]) => withTasks(state, { tasks, moreQueued: 0 });

/** Presses keys, with a frame drawn before each. */
function pressAll(state: State, ...names: string[]) {
  return names.reduce<Outcome>(({ state }, name) => press(state, key(name), frame(state).seen), { state });
}

const inReview = boardWith([task('t1', 'review'), task('t2', 'review')]);
const resubmitted = task('t1', 'review', { commit: NEW });
const rows = (name: string) => Array.from({ length: 50 }, (_, line) => `+${name} ${line}`);
const long = withDiff(inReview, filePatch('one', ...rows('one')) + filePatch('two', ...rows('two')));

test('Tab goes between the views, but not in the picker', () => {
  expect(pressAll(inReview, 'tab').state.view).toBe('agents');
  expect(pressAll(inReview, 'tab', 'tab').state.view).toBe('tasks');
  expect(pressAll(stateWith([agent('ada')], { picker: true }), 'tab').state.view).toBe('agents');
});

test.each([
  ['l', 'land'],
  ['x', 'cancel'],
])('%s takes a second press to %s', (name, kind) => {
  expect(pressAll(inReview, name).action).toBeUndefined();
  expect(pressAll(inReview, name, 'q')).toMatchObject({ action: undefined, state: { mode: { kind: 'list' } } });
  expect(pressAll(inReview, name, name).action).toMatchObject({ request: { kind, task: { id: 't1' } } });
});

test('l lands the commit that was drawn, whenever a newer one comes', () => {
  const beforeFirst = press(changed(inReview, resubmitted), key('l'), frame(inReview).seen).state;
  const beforeSecond = changed(pressAll(inReview, 'l').state, resubmitted);
  const underOldDiff = pressAll(changed(long, resubmitted), 'l').state;
  for (const state of [beforeFirst, beforeSecond, underOldDiff]) {
    expect(lines(state).at(-2)).toBe('Land t1 (aaaaaaa) on main? Do t1');
    expect(pressAll(state, 'l').action).toMatchObject({ request: { commit: OLD } });
  }
});

test('l does nothing for a task that has not been drawn yet', () => {
  const { state } = press(pressAll(inReview, 'j').state, key('l'), frame(inReview).seen);
  expect([state.mode.kind, state.notice?.text]).toEqual(['list', 't2 is not on screen yet.']);
});

test.each([
  ['l', 'working', 't1 has not submitted this work.'],
  ['m', 'queued', 't1 has no author yet.'],
  ['m', 'landed', 't1 has ended'],
  ['d', 'queued', 't1 has no diff.'],
  ['enter', 'working', 't1 has no author any more.'],
] as const)('%s on a task that is %s says why not', (name, stage, refusal) => {
  const { state, action } = pressAll(boardWith([task('t1', stage)]), name);
  expect([action, state.mode.kind]).toEqual([undefined, 'list']);
  expect(state.notice?.text).toContain(refusal);
});

test('a adds what was typed, even with no task there, and never an empty line', () => {
  expect(pressAll(boardWith([]), 'a', ' ', 'enter').action).toBeUndefined();
  expect(pressAll(boardWith([]), 'a', 'q', 'tab', 'enter').action).toMatchObject({
    request: { kind: 'add', draft: { before: 'q' } },
  });
});

test('a comment goes to the task it was begun for, even if the selection has moved', () => {
  const begun = pressAll(inReview, 'm', 'x').state;
  expect(pressAll(changed(begun, task('t2', 'review')), 'enter').action).toMatchObject({
    request: { kind: 'comment', author: 'by-t1' },
  });
});

test('Enter attaches to a headed author, and selects a headless one among the agents', () => {
  const authors = [agent('by-t1'), agent('by-t2', { mode: 'headless' })];
  const state = { ...withAgents(inReview, authors), filter: 't1' };
  expect(pressAll(state, 'enter').action).toMatchObject({ type: 'attach', agent: { name: 'by-t1' } });
  expect(pressAll(state, 'j', 'enter').state).toMatchObject({ view: 'agents', selected: 's_by-t2', filter: '' });
});

test('each view has a filter of its own', () => {
  const { state } = pressAll(inReview, '/', 't', '2', 'enter');
  expect(state).toMatchObject({ filter: '', board: { filter: 't2', selected: 't2' } });
  expect(pressAll(state, 'escape').state.board).toMatchObject({ filter: '', selected: 't2' });
});

test('the whole-screen diff scrolls by line, page and file, and stops at its ends', () => {
  const first = (...names: string[]) => lines(pressAll(long, 'd', ...names).state)[3];
  expect(first('k')).toContain('Commit aaaaaaa');
  expect(first('j', 'j', 'j')).toBe('+one 0');
  expect(first(' ')).toBe('+one 15');
  expect(first('n')).toMatch(/^two ─/);
  expect(first('n', 'j', 'N')).toMatch(/^two ─/);
  expect(first('G', 'pagedown', 'k')).toBe('+two 30');
  expect(pressAll(long, 'd', 'j', 'q')).toEqual({ state: { ...long, notice: undefined } });
});

test('the end of a long line can be read', () => {
  const wide = withDiff(inReview, filePatch('one', `+${'x'.repeat(90)}end`));
  expect(lines(pressAll(wide, 'd').state)[6]).toMatch(/^\+x+…$/);
  expect(lines(pressAll(wide, 'd', 'right').state)[6]).toMatch(/^\+x+end$/);
});

test('the pane pages under the list, and Esc goes back to its top', () => {
  expect(lines(pressAll(long, 'pagedown', 'pagedown').state)).toContain('+one 30');
  expect(pressAll(long, 'pagedown', 'escape').state.board.top).toBe(0);
});

test("a reader is taken to the start of a new submission, and never into another task's diff", () => {
  const reading = pressAll(long, 'd', ' ').state;
  expect(withDiff(changed(reading, resubmitted), '', { commit: NEW }).board).toMatchObject({ full: true, top: 0 });
  expect(changed(reading, task('t2', 'review')).board).toMatchObject({ full: false, changes: undefined });
  const moved = pressAll(long, 'j').state;
  expect(withChanges(moved, long.board.changes!)).toBe(moved);
});

test("a diff is asked for again only after a submission, a change of state or the end of its author's turn", () => {
  const lastTurn = { turn: 2, at: ago(0), outcome: 'completed', seen: false, summary: '', error: null } as const;
  expect(wantedChanges({ ...inReview, view: 'agents' })).toBeUndefined();
  expect(wantedChanges(changed(long, task('t1', 'review', { detail: 'Other.' })))).toBeUndefined();
  expect(wantedChanges(changed(long, resubmitted))?.id).toBe('t1');
  expect(wantedChanges(changed(long, task('t1', 'working', { commit: OLD })))?.id).toBe('t1');
  expect(wantedChanges(withAgents(long, [agent('by-t1', { lastTurn })]))?.id).toBe('t1');
});
