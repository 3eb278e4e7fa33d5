import { expect, test } from 'vitest';
import { adapterMode } from '../../../src/harnesses/codex/user-config.js';

const trusted = { '/code': { trust_level: 'trusted' } };

test.for([
  [{}, 'read-only'],
  [{ projects: trusted }, 'workspace-write'],
  [{ projects: { '/cod': { trust_level: 'trusted' } } }, 'read-only'],
  [{ projects: { ...trusted, '/code/shop': { trust_level: 'untrusted' } } }, 'read-only'],
  [{ projects: trusted, sandbox_mode: 'read-only' }, 'read-only'],
  [{ sandbox_mode: 'danger-full-access' }, 'workspace-write'],
  [{ sandbox_mode: 'danger-full-access', approval_policy: 'never' }, 'agent-full-access'],
  [{ sandbox_mode: 'workspace-write', approvals_reviewer: 'auto_review' }, 'agent'],
  [{ default_permissions: 'mine' }, 'permission-profile:mine'],
] as const)('the settings %j give the mode %s', ([config, mode]) => {
  expect(adapterMode({ config: { projects: {}, ...config }, layers: [] }, '/code/shop')).toBe(mode);
});
