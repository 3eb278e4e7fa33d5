import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Tail, watchFile } from '../../../src/harnesses/claude/files.js';
import { Spool } from '../../../src/harnesses/claude/headed/spool.js';
import plugin from '../../../src/harnesses/claude/runtime/plugin/hooks/hooks.json' with { type: 'json' };
import { createWorld, REPOSITORY } from '../../support/world.js';
import { hook, submitted } from './payloads.js';

function setUp() {
  const world = createWorld();
  const spool = new Spool(join(world.project, 'it\'s "$spool"'), 'You are ada.');
  const CLAUDE_PLUGIN_ROOT = join(REPOSITORY, 'src/harnesses/claude/runtime/plugin');
  const call = (name: keyof typeof plugin.hooks, payload: object, NEXUS_CLAUDE_SPOOL = spool.directory) =>
    world.run('sh', ['-c', plugin.hooks[name][0]!.hooks[0]!.command], {
      input: JSON.stringify(payload),
      env: { CLAUDE_PLUGIN_ROOT, CLAUDE_PID: '42', NEXUS_CLAUDE_SPOOL },
    });
  return { spool, call };
}

test('large payloads arrive whole when hooks run at once, and in order when they do not', async () => {
  const { spool, call } = setUp();
  const prompts = [...'abcdefgh'].map((letter) => `${letter}é\n`.repeat(200_000));
  const taken = () =>
    spool.take().map(({ hook }) => hook?.hook_event_name === 'UserPromptSubmit' && prompts.indexOf(hook.prompt));

  await Promise.all(prompts.map((prompt) => call('UserPromptSubmit', submitted('p', prompt))));
  expect(taken().sort()).toEqual([...prompts.keys()]);

  for (const prompt of prompts) await call('UserPromptSubmit', submitted('p', prompt));
  expect(taken()).toEqual([...prompts.keys()]);
});

test('the start of a session is answered with the primer', async () => {
  const { spool, call } = setUp();
  const { stdout } = await call('SessionStart', hook('SessionStart', ''));
  expect(JSON.parse(stdout)).toMatchObject({ hookSpecificOutput: { additionalContext: 'You are ada.' } });
  expect(spool.take()).toMatchObject([{ pid: 42, hook: { session_id: 'one' } }]);
});

test.for([
  [{ behavior: 'allow' }, /"behavior":"allow"/],
  [{ behavior: 'deny', message: 'No.\nNever.' }, /"behavior":"deny"/],
  [undefined, /^$/],
] as const)('a permission hook waits for its answer: %j', async ([decision, output]) => {
  const { spool, call } = setUp();
  const asking = call('PermissionRequest', hook('PermissionRequest', 'p', { tool_name: 'Bash', tool_input: {} }));
  await expect.poll(() => existsSync(spool.index.path) && spool.index.movedTo(spool.index.path).read()).toHaveLength(1);

  spool.answer(spool.take()[0]!.key, decision);

  expect((await asking).stdout).toMatch(output);
});

test.for(['SessionStart', 'Stop', 'PermissionRequest'] as const)('with no spool, %s ends quietly', async (name) => {
  const { spool, call } = setUp();
  expect(await call(name, {}, `${spool.directory}-gone`)).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
});

test('a file is followed into directories that come later, a whole line at a time', async () => {
  const world = createWorld();
  const tail = new Tail(join(world.home, 'a/b/c.jsonl'));
  const lines: string[] = [];
  onTestFinished(watchFile(tail.path, () => lines.push(...tail.read())));
  const bytes = Buffer.from('one\ntwö\n');

  world.write(tail.path, bytes.subarray(0, 7));
  await expect.poll(() => lines).toEqual(['one']);
  appendFileSync(tail.path, bytes.subarray(7));
  await expect.poll(() => lines).toEqual(['one', 'twö']);
});
