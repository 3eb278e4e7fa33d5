import { expect, test } from 'vitest';
import { obstacleIn } from '../../../src/harnesses/claude/headed/obstacles.js';
import { settingsSources, type Source } from '../../../src/harnesses/claude/settings.js';

const inbound = (values: Partial<Record<Source['scope'], string>>) =>
  Object.entries(values).map(([scope, crossSessionInbound]) => ({
    scope: scope as Source['scope'],
    path: scope,
    read: () => ({ crossSessionInbound }),
  }));

test.for([
  [{ user: 'accept' }, undefined],
  [{ user: 'hold', flag: 'accept' }, undefined],
  [{ user: 'accept', project: 'refuse' }, 'project'],
  [{ user: 'hold', local: 'accept' }, 'user'],
  [{ flag: 'accept', managed: 'Hold' }, 'managed'],
] as const)('of %j, what keeps mail out is in: %s', ([values, where]) => {
  expect(obstacleIn(inbound(values))?.match(/ in (\w+),/)?.[1]).toBe(where);
});

test.for([
  [[], 'user project local managed'],
  [['--setting-sources', 'user', '--settings', '{}'], 'user flag managed'],
  [['--restricted', '--settings=own.json'], 'flag managed'],
] as const)('with %j, Claude reads the settings of: %s', ([argv, scopes]) => {
  const sources = settingsSources({ argv: [...argv], cwd: '/project', env: { HOME: '/home' } });
  expect(sources.map(({ scope }) => scope).join(' ')).toBe(scopes);
});
