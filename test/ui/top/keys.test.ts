import { expect, test } from 'vitest';
import { plain } from '../../../src/text/paint.js';
import { draftLine, edited } from '../../../src/ui/top/draft.js';
import { frameOf } from '../../../src/ui/top/frame.js';
import { keyReader, type Key } from '../../../src/ui/top/keyboard.js';
import { press, type Outcome } from '../../../src/ui/top/keys.js';
import { withAgents, type State } from '../../../src/ui/top/state.js';
import { agent, asking, NOW, row, stateWith } from './samples.js';

const frame = (state: State) => frameOf(state, { width: 80, height: 24 }, NOW, plain);
const key = (name: string) => ({ name, text: [...name].length === 1 ? name : undefined });

/** Presses keys, with a frame drawn before each. */
function pressAll(state: State, ...names: string[]) {
  return names.reduce<Outcome>(({ state }, name) => press(state, key(name), frame(state).seen), { state });
}

test('y answers the request that was drawn, not one that has come since', () => {
  const drawn = stateWith([asking('ada', 'ls', 'a_old')]);
  const ahead = withAgents(drawn, [asking('ada', 'git push', 'a_new')]);
  expect(press(ahead, key('y'), frame(drawn).seen).action).toMatchObject({
    type: 'approve',
    request: { id: 'a_old' },
  });
});

test('y does nothing for an agent whose request has not been drawn yet', () => {
  const drawn = stateWith([asking('ada', 'ls'), asking('bea', 'git push')]);
  const { state, action } = press(pressAll(drawn, 'down').state, key('y'), frame(drawn).seen);
  expect([action, state.notice?.text]).toEqual([undefined, 'No request of bea is on screen.']);
});

test('a request that has not been read to its end can be denied, but not approved', () => {
  const state = stateWith([asking('ada', 'step\n'.repeat(40))]);
  expect(pressAll(state, 'y').action).toBeUndefined();
  expect(pressAll(state, 'y').state.notice?.text).toContain('Read to its end');
  expect(pressAll(state, 'n').action?.type).toBe('deny');
});

test('stop takes a second x', () => {
  const state = stateWith([agent('ada')]);
  expect(pressAll(state, 'x').action).toBeUndefined();
  expect(pressAll(state, 'x', 'q')).toMatchObject({ action: undefined, state: { mode: { kind: 'list' } } });
  expect(pressAll(state, 'x', 'x').action?.type).toBe('stop');
});

test('a message goes to the agent it was begun for, even if the selection has moved', () => {
  const begun = pressAll(stateWith([agent('ada'), agent('bea')]), 'm', 'q', 'tab').state;
  expect(pressAll(withAgents(begun, [agent('bea')]), 'enter').action).toMatchObject({
    agent: { name: 'ada' },
    message: { draft: { before: 'q' }, timing: 'yield_turn' },
  });
});

test('Esc clears the filter, and only then leaves the picker', () => {
  const filtered = stateWith([agent('ada')], { picker: true, filter: 'a' });
  expect(pressAll(filtered, 'escape').action).toBeUndefined();
  expect(pressAll(filtered, 'escape', 'escape').action).toEqual({ type: 'quit' });
  expect(pressAll({ ...filtered, picker: false }, 'escape', 'escape').action).toBeUndefined();
});

test('reading back stops at the first line, holds still, and comes down again', () => {
  const record = Array.from({ length: 40 }, (_, index) => row({ kind: 'text', text: `row ${index}` }));
  const { state } = pressAll(stateWith([agent('ada')], { record }), 'pageup', 'pageup', 'pageup', 'pageup');
  expect(frame({ ...state, record: [] }).lines[7]).toBe('  row 0');
  expect(pressAll(state, 'pagedown', 'pagedown').state.scrolled).toBeUndefined();
});

test('the line is edited by whole letters, and keeps its cursor in view', () => {
  const keys = ['left', 'backspace', '界', 'home', 'right', '-'].map(key);
  expect(keys.reduce(edited, { before: 'a👩‍💻z', after: '' })).toEqual({ before: 'a-', after: '界z' });
  expect(edited({ before: 'one two ', after: '!' }, key('ctrl-w'))).toEqual({ before: 'one ', after: '!' });
  expect(draftLine({ before: 'abcdefghij', after: '' }, 6)).toEqual({ text: '…ghij', cursor: 5 });
});

test('keys that arrive together are read one by one, odd ones type nothing, and a paste is one text', async () => {
  const keys: Key[] = [];
  keyReader((key) => keys.push(key)).write('G🙂 \x15\x7f\t\r\x1b[1;5Q\x1by\x1b[200~xx\ry\x07\x1b[201~\x1b');
  await expect.poll(() => keys.at(-1)).toEqual({ name: 'escape' });
  expect(keys.slice(0, -1)).toEqual([
    ...['G', '🙂', ' '].map(key),
    ...['ctrl-u', 'backspace', 'tab', 'enter', 'ctrl-f2', 'alt-y'].map((name) => ({ name })),
    { name: 'paste', text: 'xx\ny' },
  ]);
});
