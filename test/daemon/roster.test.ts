import { expect, test } from 'vitest';
import { Roster } from '../../src/daemon/agents/roster.js';
import { blankDescriptor } from '../../src/daemon/launch/plan.js';
import { DescriptorFile } from '../../src/store/descriptors.js';
import { scratchDirectory } from '../support/scratch.js';
import { postOffice } from './post-office.js';

const unsaved = (sessionId: string) => new DescriptorFile('/nowhere', { ...blankDescriptor(null, 'any'), sessionId });
const rosterOf = (ids: string[]) =>
  new Roster(ids.map(unsaved), {
    ...postOffice(scratchDirectory()),
    home: '',
    elsewhere: () => undefined,
    count: () => {},
    wake: () => Promise.resolve(),
  });

test('a prefix of an id must be unique', () => {
  const roster = rosterOf(['s_abc', 's_abd']);
  expect(roster.find('S_ABD').id).toBe('s_abd');
  expect(() => roster.find('s_ab')).toThrow('More than one session id');
});

test('an agent past the limit is refused', () => {
  const roster = rosterOf(Array.from({ length: 1000 }, (_, index) => `s_${index}`));
  expect(() => roster.enrol(unsaved('s_more'))).toThrow('There are 1000 agents already');
});
