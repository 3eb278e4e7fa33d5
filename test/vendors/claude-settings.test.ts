// The real Claude Code with other settings and flags than its defaults.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInHarness } from '../../src/harnesses/registry.js';
import type { Agent } from '../../src/protocol/agent.js';
import { Pair, type Stage } from './conformance/stage.js';
import { Stages } from './conformance/stages.js';
import { claudeRig, writeSettings } from './rigs/claude.js';

const headed = new Stages(new Pair(claudeRig, 'tmux'));
const headless = new Stages(new Pair(claudeRig, null));
const { tools } = claudeRig;
const containing = (text: string) => expect.stringContaining(text) as string;
const notices = async ({ world }: Stage) =>
  (await world.rows('ada')).flatMap((row) => (row.kind === 'notice' ? row.text : []));

test.for([headed, headless])(
  'in plan mode it writes to others unasked, but for an ask rule: $pair.mode',
  async (stages) => {
    const stage = await stages.empty();
    const { world } = stage;
    const ask = JSON.stringify({ permissions: { ask: ['mcp__nexus__broadcast'] } });
    await stage.launch({ argv: ['--permission-mode', 'plan', '--settings', ask] });
    const dm = tools.dm(stages.pair.mode, { to: 'human', message: 'Here is my plan.' });

    await world.dm(
      'ada',
      stage.cue({ call: dm }, { call: { name: 'mcp__nexus__broadcast', input: { message: 'All!' } } }),
    );

    expect(await world.until('ada', 'waiting')).toMatchObject({ approvals: [{ title: containing('broadcast') }] });
    expect(await world.nexus('inbox')).toContain('Here is my plan.');
  },
);

test.for([headed, headless])('an --agent whose tools leave ours out is told so: $pair.mode', async (stages) => {
  const stage = await stages.empty();
  const agents = JSON.stringify({ reader: { description: 'Reads', prompt: 'You read.', tools: ['Read'] } });
  await stage.launch({ argv: ['--agents', agents, '--agent', 'reader'] });

  await stage.chat();

  const { stdout: version } = await stage.world.run('claude', ['--version']);
  // The oldest TUI does not write down which tools its model has.
  const isHidden = stages === headed && version.startsWith(builtInHarness('claude')!.oldestVersion!);
  expect(await notices(stage)).toEqual(isHidden ? [] : [containing('no nexus tools')]);
});

test.for([
  ['.claude/settings.local.json', { crossSessionInbound: 'hold' }, 'crossSessionInbound is "hold"'],
  ['.claude/settings.json', { crossSessionInbound: 'refuse' }, 'crossSessionInbound is "refuse"'],
  ['.claude/settings.json', { disableAllHooks: true }, 'disableAllHooks'],
] as const)('mail is held for as long as %s says %j', async ([name, settings, cause]) => {
  const stage = await headed.shared();
  const { world, model } = stage;
  const file = world.write(join(world.project, name), JSON.stringify(settings));

  expect(await world.until('ada', 'waiting')).toMatchObject({ detail: containing(`${cause} in ${file}`) });
  const held = await world.dm('ada', stage.cue({ say: 'At last.' }));
  expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });
  world.write(file, '{}');

  expect(await stage.outcome(held)).toMatchObject({ state: 'done' });
  expect(model.timesSeen(held.body)).toBe(1);
});

test('mail goes in after XDG_RUNTIME_DIR has been emptied', async () => {
  const stage = await headed.shared();
  rmSync(stage.world.env.XDG_RUNTIME_DIR!, { recursive: true });
  expect(await stage.chat()).toMatchObject({ state: 'done' });
});

test("--continue takes a copy of another agent's conversation, and --resume of it is refused", async () => {
  const stage = await headed.last();
  const { world } = stage;
  const earlier = await stage.chat();
  const { resumeId } = await world.show('ada');
  const launch = ['launch', '--name', 'bea', '--tmux', '--detach', 'claude', ...claudeRig.argv('headed')];

  expect(await world.failure([...launch, '--resume', resumeId!])).toMatchObject({
    message: containing('belongs to ada'),
  });
  await world.nexus(...launch, '--continue');
  await world.ask('bea', 'Go on.');

  expect(stage.remembers(earlier)).toBe(true);
  const ids = (await world.json<Agent[]>('members')).map((agent) => agent.resumeId);
  expect(ids).toEqual([resumeId, expect.not.stringContaining(resumeId!)]);
});

test('with no transcript, tools keep their outcomes and the record says what it lacks', async () => {
  const stage = await headed.empty();
  const { world } = stage;
  world.env.CLAUDE_CODE_SKIP_PROMPT_HISTORY = '1';
  await stage.launch();
  const calls = [tools.shell('echo fine'), tools.shell(`sh ${world.write('fail.sh', 'exit 3')}`)];

  const sent = await world.dm('ada', stage.cue(...calls.map((call) => ({ call })), { say: 'Both ran.' }), '--wait');

  expect((await stage.outcome(sent)).rows.slice(1)).toMatchObject([
    { text: containing('keeps no transcript') },
    { status: 'completed', output: 'fine' },
    { status: 'failed', output: containing('3') },
    { text: 'Both ran.' },
    { outcome: 'completed' },
  ]);
});

test.for([
  ['its inbox is off', { env: { CLAUDE_CODE_HARBOR_KITE: '0' } }, 'no inbox'],
  ['it refuses mail', { crossSessionInbound: 'refuse' }, 'crossSessionInbound'],
] as const)('a launch says why it cannot take mail when %s', async ([, settings, cause]) => {
  const stage = await headed.empty();
  const { world } = stage;
  writeSettings(world, settings);
  if ('env' in settings) Object.assign(world.env, settings.env);

  await stage.launch();

  await expect.poll(() => world.show('ada')).toMatchObject({ state: 'waiting', detail: containing(cause) });
});

test("a user's hook that blocks mail fails it in Claude's words, and each requeue is heard", async () => {
  const stage = await headed.empty();
  const { world } = stage;
  const gate = world.write('closed', '');
  const command = `if [ -e ${gate} ]; then echo Not today >&2; exit 2; fi`;
  writeSettings(world, { hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] } });
  await stage.launch();
  const sent = await world.dm('ada', stage.cue({ say: 'Today.' }));

  for (const round of [1, 2]) {
    expect((await stage.outcome(sent)).error?.message).toContain('Not today');
    if (round === 2) rmSync(gate);
    await world.nexus('admin', 'dlq', 'requeue', sent.id);
  }

  expect(await stage.outcome(sent)).toMatchObject({ state: 'done' });
});
