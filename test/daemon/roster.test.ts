import { expect, test } from 'vitest';
import { blankDescriptor } from '../../src/daemon/agents/plan-launch.js';
import { Roster } from '../../src/daemon/agents/roster.js';
import { DescriptorFile } from '../../src/store/descriptors.js';

const unsaved = (sessionId: string) => new DescriptorFile('/nowhere', { ...blankDescriptor(null, 'any'), sessionId });

test('a prefix of an id must be unique', () => {
  const roster = new Roster([unsaved('s_abc'), unsaved('s_abd')]);
  expect(roster.find('S_ABD').id).toBe('s_abd');
  expect(() => roster.find('s_ab')).toThrow('More than one session id');
});

test('an agent past the limit is refused', () => {
  const roster = new Roster(Array.from({ length: 1000 }, (_, index) => unsaved(`s_${index}`)));
  expect(() => roster.add(unsaved('s_more'))).toThrow('There are 1000 agents already');
});
