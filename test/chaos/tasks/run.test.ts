import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { runTaskChaos } from './run.js';

test('a short chaos run of tasks keeps every promise', { timeout: 600_000 }, async () => {
  const { figures, violations } = await runTaskChaos(createWorld(), { seed: 1, faults: 21, tasks: 7 });
  expect(violations).toEqual({});
  expect(figures.kills).toBeGreaterThan(10);
});
