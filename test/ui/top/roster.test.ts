import { expect, test } from 'vitest';
import type { Agent } from '../../../src/protocol/agent.js';
import { byUrgency, matching, rosterAfter } from '../../../src/ui/top/roster.js';
import { moveSelection, withAgents, withFilter } from '../../../src/ui/top/state.js';
import { agent, ago, row, stateWith } from './samples.js';

const names = (agents: Agent[]) => agents.map(({ name }) => name).join(' ');

test('those who need a person come first, the longest waiting at the top, and the rest go by name', () => {
  const agents = [
    agent('off', { state: 'offline' }),
    agent('w10', { since: ago(900) }),
    agent('w9'),
    agent('new', { state: 'starting' }),
    agent('busy', { state: 'busy' }),
    agent('limit', { state: 'limited' }),
    agent('brief', { state: 'waiting', since: ago(1) }),
    agent('long', { state: 'waiting', since: ago(60) }),
  ];
  expect(names(byUrgency(agents))).toBe('long brief limit busy new w9 w10 off');
});

test.each([
  ['', 'ada bea cy'],
  ['AD', 'ada'],
  ['shop', 'ada bea'],
  ['shop  review', 'bea'],
  ['paused', 'cy'],
  ['busy goose', 'cy'],
  ['.*', ''],
])('the filter "%s" keeps "%s"', (filter, kept) => {
  const agents = [
    agent('ada', { project: 'Shop' }),
    agent('bea', { project: 'shop', role: 'reviewer' }),
    agent('cy', { state: 'busy', paused: true, harness: 'goose' }),
  ];
  expect(names(matching(agents, filter))).toBe(kept);
});

test('events add, change, remove and replace agents', () => {
  let agents = rosterAfter([agent('stale')], { type: 'roster', missed: false, agents: [agent('ada'), agent('bea')] });
  agents = rosterAfter(agents, { type: 'agent', agent: agent('cy') });
  agents = rosterAfter(agents, { type: 'agent', agent: agent('ada', { name: 'ida' }) });
  agents = rosterAfter(agents, { type: 'agent_removed', sessionId: 's_bea' });
  expect(names(agents)).toBe('ida cy');
});

test('the selection and its record stay with their agent when the order changes', () => {
  const record = [row({ kind: 'text', text: 'mine' })];
  const before = stateWith([agent('ada'), agent('bea')], { record });
  const after = withAgents(before, [agent('ada'), agent('bea', { state: 'waiting' })]);
  expect(names(after.agents)).toBe('bea ada');
  expect(after).toMatchObject({ selected: 's_ada', record });
});

test('when its agent goes, the selection passes to a neighbour, without the old record', () => {
  const onBea = moveSelection(stateWith([agent('ada'), agent('bea'), agent('cy')]), 1);
  const before = { ...onBea, record: [row({ kind: 'text', text: 'old' })] };
  expect(withAgents(before, [agent('ada'), agent('cy')])).toMatchObject({ selected: 's_cy', record: [] });
  expect(withAgents(before, [agent('ada')]).selected).toBe('s_ada');
  expect(withFilter(before, 'cy').selected).toBe('s_cy');
  expect(withFilter(before, 'nobody').selected).toBeUndefined();
});
