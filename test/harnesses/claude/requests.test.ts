import { expect, test } from 'vitest';
import { readRequest } from '../../../src/harnesses/claude/headed/decisions.js';
import { grantIn } from '../../../src/harnesses/claude/headless/requests.js';
import type { HookOf } from '../../../src/harnesses/claude/payloads.js';
import { askedFor } from '../../../src/harnesses/claude/requests.js';
import { describeTool } from '../../../src/harnesses/claude/tools.js';
import { createWorld } from '../../support/world.js';
import { hook } from './payloads.js';

const asked = (name: string, input: Record<string, unknown>) => askedFor(describeTool('t', name, input));
const request = (tool_name: string, tool_input: object, fields?: object) =>
  readRequest(hook('PermissionRequest', 'p', { tool_name, tool_input, ...fields }) as HookOf<'PermissionRequest'>)!;
const mode = (mode: string) => ({ type: 'setMode', mode, destination: 'session' });

test('a diff shows what the file loses, and every place that changes', () => {
  const file_path = createWorld().write('prices', 'cost\nkeep\ncost\n');
  const edit = { file_path, old_string: 'cost', new_string: '$&' };
  expect(asked('Write', { file_path, content: 'keep\n' }).diff).toMatch(/\n-cost\n keep\n-cost$/);
  expect(asked('Edit', { ...edit, replace_all: true }).diff).toMatch(/\n-cost\n\+\$&\n keep\n-cost\n\+\$&$/);
});

test('an edit whose diff cannot be known shows its arguments', () => {
  const world = createWorld();
  for (const file_path of [world.project, world.write('other', 'no match')]) {
    const { diff, text } = asked('Edit', { file_path, old_string: 'before', new_string: 'after' });
    expect([diff, text]).toEqual([undefined, expect.stringContaining('after')]);
  }
});

test('a command says that it would leave the sandbox', () => {
  expect(asked('Bash', { command: 'ls', dangerouslyDisableSandbox: true }).text).toContain('outside the sandbox');
});

test('a grant has only what it says, for the session, and only when it is asked for', () => {
  const rule = { type: 'addRules', behavior: 'allow', rules: [{ toolName: 'Bash', ruleContent: 'ls *' }] };
  const permission_suggestions = [
    { ...rule, destination: 'localSettings' },
    mode('bypassPermissions'),
    { type: 'new' },
  ];
  const ls = request('Bash', { command: 'ls' }, { permission_suggestions });

  expect(ls.asked.always).toBe('Bash(ls *)');
  expect(ls.decide({ allow: true })).toEqual({ behavior: 'allow' });
  expect(ls.decide({ allow: true, always: true })).toEqual({
    behavior: 'allow',
    updatedPermissions: [{ ...rule, destination: 'session' }],
  });
});

test('no grant ends plan mode, and an approved plan leaves Claude asking', () => {
  const planning = { permission_mode: 'plan', permission_suggestions: [mode('acceptEdits')] };
  expect(request('Bash', { command: 'touch a' }, planning).asked.always).toBeUndefined();
  expect(request('ExitPlanMode', { plan: 'Do it.' }, planning).decide({ allow: true })).toMatchObject({
    updatedPermissions: [mode('default')],
  });
});

test.for([
  ['Edit', 'Yes, allow all edits during this session', 'all edits, and common file commands'],
  ['Read', 'Yes, allow reading from docs/ during this session', 'reading from docs/'],
  ['Skill', "Yes, and don't ask again for tidy during this session", undefined],
  ['Bash', "Yes, and don't ask again for ls commands", undefined],
] as const)("headless, of the adapter's grant for %s", ([tool, name, covers]) => {
  expect(grantIn([{ optionId: 'o', kind: 'allow_always', name }], describeTool('t', tool, {}))?.covers).toBe(covers);
});
