import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { runMachineChaos } from './run.js';

test('a short chaos run of three machines keeps every promise', { timeout: 600_000 }, async () => {
  const plan = { seed: 1, faults: 20, messages: 200, agents: 3 };
  const { figures, violations } = await runMachineChaos(createWorld(), plan);
  expect(violations).toEqual({});
  expect(figures.messages).toBe(200);
  expect(Object.keys(figures.routes)).toHaveLength(6);
  expect(figures.faults).toHaveProperty(['silence until it is noticed']);
});
