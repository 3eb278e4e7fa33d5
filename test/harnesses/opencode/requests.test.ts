import { describe, expect, test } from 'vitest';
import { choose } from '../../../src/harnesses/opencode/choice.js';
import { readEvent } from '../../../src/harnesses/opencode/events.js';
import { answersTo } from '../../../src/harnesses/opencode/questions.js';
import { Requests } from '../../../src/harnesses/opencode/requests.js';
import { createWorld } from '../../support/world.js';
import { event, IDLE, NOW, ROOT, step, tool } from './payloads.js';

function feed(...payloads: unknown[]) {
  const requests = new Requests(true);
  return payloads.flatMap((payload) => requests.follow(readEvent(payload)!));
}

const askedBy = (...payloads: unknown[]) => feed(...payloads).find((each) => each.type === 'approval')?.asked;
const permission = (name: string, fields: object) =>
  event('permission.asked', { id: 'per_1', permission: name, patterns: ['*'], tool: { callID: 'call_1' }, ...fields });
const question = (...questions: object[]) => event('question.asked', { id: 'que_1', questions });
const patch = (path: string, hunk: string) => `Index: ${path}\n====\n--- ${path}\n+++ ${path}\n${hunk}\n`;

describe('a permission', () => {
  test('shows the whole command line and where it runs, and what a grant would cover', () => {
    const command = 'cd build && rm -r *';
    const running = tool('a1', 'bash', { status: 'running', input: { command, workdir: '/srv' } });
    const asking = permission('bash', { patterns: ['rm -r *'], always: ['rm *'], metadata: { command } });

    expect(askedBy(running, asking)).toEqual({
      kind: 'permission',
      title: `shell: ${command}`,
      command,
      text: 'It runs in /srv.',
      always: 'bash: rm *, even where a rule denies it',
      takesReason: true,
    });
  });

  test('shows each file of a patch, and where one moves to', () => {
    const files = [
      { filePath: '/p/a', patch: patch('/p/a', '@@ -1,1 +1,1 @@\n--- old\n\\ No newline at end of file\n+new') },
      { filePath: '/p/b', movePath: '/p/c', patch: patch('/p/b', '') },
    ];

    expect(askedBy(permission('edit', { patterns: ['a', 'b'], always: ['*'], metadata: { files } }))).toMatchObject({
      title: 'edit: a, b',
      diff: '--- /p/a\n@@ -1,1 +1,1 @@\n--- old\n+new\n--- /p/b -> /p/c\n',
      always: 'every use of edit, even where a rule denies it',
    });
  });

  test('shows the arguments of an MCP tool, and takes none of them for a command', () => {
    const input = { command: 'DROP TABLE carts' };
    const asked = askedBy(tool('a1', 'db_run', { status: 'running', input }), permission('db_run', {}));

    expect(asked).toEqual({
      kind: 'permission',
      title: 'db_run',
      text: JSON.stringify(input, null, 2),
      takesReason: true,
    });
  });
});

describe('a question', () => {
  const options = [{ label: 'Yes' }, { label: 'No' }];
  const EXIT = 'Plan at plans/my plan.md is complete. Would you like to switch to the build agent?';

  test('may have several parts, and closes when an interrupt leaves the session idle', () => {
    const asking = question({ question: 'Ship?', options }, { question: 'Where?', options, multiple: true });
    const questions = [
      { text: 'Ship?', options, multiple: false, free: true },
      { text: 'Where?', options, multiple: true, free: true },
    ];

    expect(feed(asking, IDLE)).toEqual([
      { type: 'approval', key: 'que_1', asked: { kind: 'question', title: 'Ship?', questions, takesReason: true } },
      { type: 'approval_closed', key: 'que_1' },
    ]);
  });

  test('takes a reason in place of its answers, but a plan does not, since words would approve it', () => {
    const denial = { allow: false, reason: 'Ask later.' };

    expect(answersTo(askedBy(question({ question: 'Ship?', options }))!, denial)).toEqual([
      ['The user dismissed this question. Their reason: Ask later.'],
    ]);
    expect(answersTo(askedBy(question({ question: EXIT, options, custom: false }))!, denial)).toBeUndefined();
  });

  test('is a plan only if it comes from plan_exit, and says so if the file is missing', () => {
    const world = createWorld();
    const inWorktree = step('a1', 'u1', { path: { root: world.root } });
    const exit = question({ question: EXIT, options, custom: false });
    expect(askedBy(inWorktree, exit)?.text).toContain('The plan cannot be read');

    world.write('plans/my plan.md', '1. Round once.');

    expect(askedBy(inWorktree, exit)).toMatchObject({ kind: 'plan', text: '1. Round once.' });
    expect(askedBy(inWorktree, question({ question: EXIT, options }))?.kind).toBe('question');
  });
});

test('mail that follows an approved plan goes to the agent that carries it out', () => {
  const approval = { role: 'user', id: 'u2', sessionID: ROOT, time: { created: NOW }, agent: 'build' } as const;

  expect(choose({ id: ROOT, agent: 'plan' }, { agent: 'plan' }, approval)).toEqual({ agent: 'build' });
});
