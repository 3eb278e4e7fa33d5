import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { Gate, type Wire } from './models/scripted-model.js';
import { configureHermes, hermesProgram, hermesRig, launchHermes, noticesOf } from './rigs/hermes.js';
import { installVendor } from './rigs/rig.js';

const { tools } = hermesRig;

test('headed: the conversation stays the agent’s own', async () => {
  const world = createWorld();
  const model = await installVendor(world, hermesRig);
  configureHermes(world, model.url, { display: { tui_auto_resume_recent: true, tool_progress: 'off' } });
  // As Hermes's installer puts it on PATH.
  const hermes = world.program('hermes', `unset PYTHONPATH\nexec "${hermesProgram(world)}" "$@"`);
  expect(await world.run('hermes', ['-z', 'An earlier conversation'])).toMatchObject({ exitCode: 0 });
  const { resumeId } = await world.launch('--name', 'ada', '--tmux', '--detach', 'hermes');

  // Hermes would put the file in the prompt, and take "01~" for the remains of a paste.
  world.write(join(world.project, 'private.txt'), 'quinces');
  const body = 'Look at @file:private.txt 01~ now';
  await world.ask('ada', body);
  expect([body, 'quinces', 'An earlier conversation'].map((text) => model.timesSeen(text))).toEqual([1, 0, 0]);
  expect(model.requests.at(-1)!.messages[0]!.text).toMatch(/\bada\b/);

  model.when('Run another', { call: tools.shell(`${hermes} -z "You are nested"`) }, { say: 'It ran.' });
  model.when('You are nested', { say: 'Hello from inside.' });
  const nesting = await world.dm('ada', 'Run another', '--wait');
  expect((await world.rows('ada')).filter(({ turn }) => turn >= nesting.turn!)).toMatchObject([
    { kind: 'input' },
    { kind: 'tool', output: expect.stringContaining('Hello from inside.') as string },
    { kind: 'text', text: 'It ran.' },
    { kind: 'turn_end' },
  ]);

  model.when('Ask me', { call: { name: 'clarify', input: { question: 'Which fruit?', choices: ['Pear', 'Plum'] } } });
  await world.dm('ada', 'Ask me');
  expect(await world.until('ada', 'waiting')).toMatchObject({
    requests: [{ kind: 'question', title: 'Which fruit?' }],
  });
  await expect.poll(() => world.screen('ada')).toContain('Plum');
  await world.press('ada', 'Enter');
  await world.until('ada', 'idle');

  // The TUI outlives its backend, but cannot go on without it.
  const backend = (await world.agentProcesses()).find(({ args }) => args.includes('nexus_tui.py'))!;
  process.kill(backend.pid, 'SIGKILL');
  expect(await world.dm('ada', 'Still there?', '--wait')).toMatchObject({ state: 'done', contextLost: false });
  expect(model.timesSeen(body)).toBe(1);
  expect(await world.show('ada')).toMatchObject({ resumeId });
});

test('headless: approvals are left to Nexus, unless a flag says otherwise', async () => {
  const world = createWorld();
  const sideRequests: string[] = [];
  const wire: Wire = {
    ...hermesRig.wire,
    read(incoming, body, response) {
      const request = hermesRig.wire.read(incoming, body, response);
      if (!request && incoming.url?.endsWith('/chat/completions')) sideRequests.push(JSON.stringify(body));
      return request;
    },
  };
  const model = await installVendor(world, { ...hermesRig, wire });
  configureHermes(world, model.url, { approvals: {} });
  // The installer's wrapper keeps a Python of the user's from getting in Hermes's way.
  world.program('hermes', `unset PYTHONPATH\nunset PYTHONHOME\nexec "${hermesProgram(world)}" "$@"`);
  world.env.PYTHONHOME = world.directory('other-python');
  const path = join(world.project, 'guarded');
  model.when('Do it', { call: tools.guarded(path) });
  await world.launch('--name', 'ada', '--headless', 'hermes');

  expect(await noticesOf(world)).toEqual([]);
  await world.dm('ada', 'Do it');
  await world.until('ada', 'waiting');
  expect(sideRequests, 'no model was asked to approve').toEqual([]);
  await world.nexus('interrupt', 'ada');
  await world.until('ada', 'idle');
  expect(existsSync(path)).toBe(false);

  const gate = new Gate();
  model.when('Say nothing yet', { gate });
  await world.dm('ada', 'Say nothing yet');
  await gate.reached;
  model.when('Never mind', { say: 'All right.' });
  expect(await world.ask('ada', 'Never mind')).toBe('All right.');
  expect(model.timesSeen('Say nothing yet'), 'a request that went out is not sent again').toBe(1);

  await world.nexus('stop', 'ada');
  await world.launch('--name', 'bea', '--headless', '--permissions', 'deny', 'hermes', '--yolo');
  await world.ask('bea', 'Do it');
  expect(existsSync(path)).toBe(true);
});

test.for(['headed', 'headless'] as const)(
  '%s: mail that is cut before the model has it is queued again',
  async (mode) => {
    const world = createWorld();
    const model = await installVendor(world, hermesRig);
    // A plugin of the user's, which holds a turn just before its first request.
    const [held, released] = [join(world.root, 'held'), join(world.root, 'released')];
    const hold = `os.system("touch ${held}; until [ -e ${released} ]; do sleep 0.1; done")`;
    const plugin = `import os\ndef register(ctx):\n    ctx.register_hook("pre_llm_call", lambda **_: ${hold} or None)\n`;
    world.write(join(world.home, '.hermes/plugins/slow/plugin.yaml'), 'name: slow\n');
    world.write(join(world.home, '.hermes/plugins/slow/__init__.py'), plugin);
    configureHermes(world, model.url, { plugins: { enabled: ['slow'] } });
    await launchHermes(world, mode);
    const sent = await world.dm('ada', 'Read me');
    await expect.poll(() => existsSync(held)).toBe(true);

    await world.attempt(['interrupt', 'ada']);
    world.write(released, '');

    await world.untilMessage(sent.id, 'done');
    expect(model.everSaw('Read me')).toBe(true);
  },
);

test('settings that keep the nexus tools away are told of', async () => {
  const world = createWorld();
  const model = await installVendor(world, hermesRig);
  configureHermes(world, model.url, { mcp_servers: { nexus: { command: 'nexus', args: ['mcp'] } } });

  await launchHermes(world, 'headless');
  expect(await noticesOf(world)).toEqual([expect.stringContaining('mcp_servers.nexus')]);

  await world.launch('--name', 'bea', '--tmux', '--detach', 'hermes', '--safe-mode');
  expect(await world.rows('bea')).toMatchObject([
    { text: expect.stringContaining('Hermes is in safe mode') as string },
  ]);
});

test('an older Hermes is refused without being started', async () => {
  const world = createWorld();
  await installVendor(world, hermesRig);
  world.write('old/hermes_cli/__init__.py', '__version__ = "0.13.0"\n');
  world.env.PYTHONPATH = world.directory('old');

  await expect(launchHermes(world, 'headless')).rejects.toThrow(/0\.13\.0/);
});
