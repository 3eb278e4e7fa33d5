import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import type { World } from '../support/world.js';
import { Pair, Stage } from './conformance/stage.js';
import { Gate } from './models/scripted-model.js';
import { codexRig } from './rigs/codex.js';

async function createStage(mode: string) {
  const stage = await Stage.create(new Pair(codexRig, mode === 'headed' ? 'tmux' : null));
  onTestFinished(() => stage.close());
  const [config] = codexRig.settingsFiles(stage.world) as [string];
  return { stage, world: stage.world, config };
}

/** Gives the user a hook that refuses any prompt with the word, and trusts it as they would under /hooks. */
async function refusePrompts(world: World, config: string, word: string) {
  const command = `if grep -q ${word}; then echo Keep that to yourself. >&2; exit 2; fi`;
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
  world.write(join(world.home, '.codex/hooks.json'), JSON.stringify({ hooks }));
  const server = execa('codex', ['app-server'], { env: world.env, extendEnv: false, cwd: world.project });
  const ask = (id: number, method: string, params: object) =>
    server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
  ask(1, 'initialize', { clientInfo: { name: 'test', version: '1' } });
  for await (const line of server) {
    const { id, result } = JSON.parse(line) as { id: number; result: { data: { hooks: Record<string, string>[] }[] } };
    if (id === 1) ask(2, 'hooks/list', { cwds: [world.project] });
    if (id !== 2) continue;
    const { key, currentHash } = result.data[0]!.hooks[0]!;
    appendFileSync(config, `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
    server.stdin.end();
  }
}

test.for(['headed', 'headless'])('%s, settings that keep out mail or our tools are named', async (mode) => {
  const { stage, world, config } = await createStage(mode);
  await refusePrompts(world, config, 'password');
  appendFileSync(config, '\n[mcp_servers.nexus]\ncommand = "nexus"\ndisabled_tools = ["dm", "reply"]\n');
  await stage.launch();
  const refusal = {
    state: 'failed',
    error: { message: expect.stringMatching(/hook.*Keep that to yourself/) as string },
  };

  expect(await stage.outcome(await world.dm('ada', 'The password is pear.'))).toMatchObject(refusal);
  const gate = new Gate();
  await world.dm('ada', stage.cue({ say: 'Working.', gate }));
  await gate.reached;
  const during = await world.dm('ada', 'The password is plum.');
  await expect.poll(async () => (await world.message(during.id)).state).not.toBe('queued');
  gate.open();
  expect(await stage.outcome(during)).toMatchObject(refusal);

  await stage.chat();
  expect(stage.model.everSaw('The password')).toBe(false);
  await expect.poll(() => world.nexus('log', 'ada')).toContain('does not give this agent the nexus tools dm, reply.');
});

test.for(['headed', 'headless'])('%s, it works on under settings that cut history and variables', async (mode) => {
  const { stage, world, config } = await createStage(mode);
  const settings = [
    'history.persistence = "none"',
    'shell_environment_policy.inherit = "none"',
    'thread_unload_delay_secs = 0',
    'features = { hooks = false, goals = false, plugins = false, multi_agent = false, shell_tool = false }',
  ];
  world.write(config, `${settings.join('\n')}\n${readFileSync(config, 'utf8')}`);
  await stage.launch();
  const earlier = await stage.chat();

  // The agent needs its server as much as the process that Nexus shows.
  const servers = (await world.agentProcesses()).filter(({ args }) => args.includes('app-server --listen'));
  for (const { pid } of servers) process.kill(pid, 'SIGKILL');
  await world.until('ada', 'offline');
  await world.ask('ada', stage.cue({ call: codexRig.tools.dm('headed', { to: 'human', message: 'Still here.' }) }));

  expect(stage.remembers(earlier)).toBe(true);
  expect(await world.json('inbox')).toMatchObject([{ from: 'ada', body: 'Still here.' }]);
  expect(await world.nexus('log', 'ada')).not.toContain('does not give');
});

test('a newer release does not hold a launch at the update prompt, and a missing login holds mail', async () => {
  const { stage, world, config } = await createStage('headed');
  const settings = readFileSync(config, 'utf8').replace('check_for_update_on_startup = false\n', '');
  world.write(config, settings);
  const known = { latest_version: '99.0.0', last_checked_at: new Date().toISOString() };
  world.write(join(world.home, '.codex/version.json'), JSON.stringify(known));
  expect(await stage.launch()).toMatchObject({ state: 'idle' });
  await stage.chat();

  await world.nexus('stop', 'ada');
  world.write(config, settings.replace('wire_api', 'requires_openai_auth = true\nwire_api'));
  const held = await world.dm('ada', stage.cue({ say: 'Logged in.' }));
  expect((await world.until('ada', 'waiting')).detail).toContain('Codex asks for a login.');
  expect(await world.message(held.id)).toMatchObject({ state: 'queued', heldBecause: 'waiting' });

  await world.run('codex', ['login', '--with-api-key'], { input: 'scripted-key' });
  await world.nexus('restart', 'ada');
  expect(await stage.outcome(held)).toMatchObject({ state: 'done', end: { outcome: 'completed' } });
});
