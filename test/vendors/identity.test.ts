// An agent stays itself under the settings with which its vendor scrubs the environment.
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { AgentMode } from '../../src/protocol/agent.js';
import type { Message } from '../../src/protocol/message.js';
import { createWorld, type World } from '../support/world.js';
import type { ScriptedModel, ToolUse } from './models/scripted-model.js';
import { claudeRig, writeSettings } from './rigs/claude.js';
import { codexRig } from './rigs/codex.js';
import { installVendor, type Rig } from './rigs/rig.js';

async function launchAda(world: World, rig: Rig, mode: AgentMode, argv: string[] = []) {
  const where = mode === 'headed' ? '--tmux' : '--headless';
  const { sessionId } = await world.launch('--name', 'ada', where, rig.harness, ...rig.argv(mode), ...argv);
  await world.nexus('wait', 'ada');
  return sessionId;
}

async function resultOf(world: World, model: ScriptedModel, call: ToolUse) {
  const cue = `cue-${model.requests.length}`;
  model.when(cue, { call });
  await world.ask('ada', cue);
  return model.requests.at(-1)!.messages.findLast(({ role }) => role === 'tool')!.text;
}

test.each<AgentMode>(['headed', 'headless'])(
  'Claude Code, %s, with its children scrubbed of the token',
  async (mode) => {
    const world = createWorld();
    const model = await installVendor(world, claudeRig);
    writeSettings(world, { env: { CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: '1' } });
    const sessionId = await launchAda(world, claudeRig, mode);

    await resultOf(world, model, claudeRig.tools.dm(mode, { to: 'human', message: 'by the tool' }));
    expect(await world.json<Message[]>('inbox')).toMatchObject([{ from: 'ada', body: 'by the tool' }]);
    const script = world.write(`${world.project}/who`, 'echo "token: ${NEXUS_TOKEN:-none}"; nexus whoami');
    expect(await resultOf(world, model, claudeRig.tools.shell(`sh '${script}'`))).toContain(
      `token: none\nada:${sessionId}`,
    );
  },
);

test.each<[AgentMode, string]>([
  ['headed', 'inherit = "core"'],
  ['headless', 'ignore_default_excludes = false'],
  ['headed', 'include_only = ["PATH", "HOME"]'],
])('Codex, %s, with the shell policy %s', async (mode, policy) => {
  const world = createWorld();
  const model = await installVendor(world, codexRig);
  // Only with the network open does its sandbox let a command dial a socket.
  const settings = `\n[shell_environment_policy]\n${policy}\n[sandbox_workspace_write]\nnetwork_access = true\n`;
  appendFileSync(codexRig.settingsFiles(world)[0]!, settings);
  if (policy.startsWith('include_only')) world.env.NEXUS_HOME = `${world.home}/.nexus`;
  // The adapter ignores that setting.
  const sessionId = await launchAda(world, codexRig, mode, mode === 'headless' ? ['--yolo'] : []);

  const output = await resultOf(world, model, codexRig.tools.shell('echo "token: ${NEXUS_TOKEN:-none}"; nexus whoami'));
  expect(output).toContain(`token: none\nada:${sessionId}`);
});
