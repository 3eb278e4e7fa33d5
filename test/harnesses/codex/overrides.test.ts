import { expect, test } from 'vitest';
import { adapterConfig } from '../../../src/harnesses/codex/overrides.js';

test('the adapter gets features as one table, however they were written', () => {
  const config = adapterConfig([
    ['features', { goals: false }],
    ['features.hooks', true],
    ['features.agents.depth', 2],
    ['tools.view_image', true],
  ]);
  expect(config).toEqual({ features: { goals: false, hooks: true, agents: { depth: 2 } }, 'tools.view_image': true });
});
