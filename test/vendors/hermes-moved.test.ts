// Most people run Hermes from git, whose modules move. These cases hide from Nexus, on the real Hermes, each name that
// it looks for. Names that serve different features share a launch; HIDE=each gives every name its own.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { AgentMode } from '../../src/protocol/agent.js';
import { createWorld } from '../support/world.js';
import { hermesProgram, hermesRig, launchHermes, noticesOf } from './rigs/hermes.js';
import { installVendor } from './rigs/rig.js';

const { tools, otherModel } = hermesRig;

const NO_PLUGIN = 'mail counts as read once its turn has begun';
const NO_MANUAL = 'a model, not you, approves commands';
const NO_PATIENCE = 'Hermes denies an approval that nobody answers';
const PLAIN = 'Nexus runs plain "hermes acp"';

/** Each launch's hidden names, with what its notice must say of each. */
const LAUNCHES: [AgentMode, Record<string, string>][] = [
  ['headed', { 'run_agent.AIAgent': 'it has no nexus tools' }],
  [
    'headed',
    {
      'hermes_cli.plugins.PluginContext': NO_PLUGIN,
      'agent.agent_runtime_helpers.extract_api_error_context': 'when a usage limit resets',
      'tools.mcp_tool.register_mcp_servers': 'The agent has no nexus tools',
    },
  ],
  ['headless', { 'hermes_cli.main.main': PLAIN }],
  [
    'headless',
    {
      'run_agent.AIAgent': 'a failed turn looks like an answer',
      'hermes_cli.config.read_raw_config': NO_MANUAL,
      'acp_adapter.server.make_approval_callback': NO_PATIENCE,
    },
  ],
  [
    'headless',
    {
      'hermes_cli.plugins.PluginManifest': NO_PLUGIN,
      'tools.mcp_tool.register_mcp_servers': 'a dm that waits is cut',
      'tools.approval._get_approval_mode': NO_MANUAL,
      'acp_adapter.edit_approval.make_acp_edit_approval_requester': NO_PATIENCE,
    },
  ],
  [
    'headless',
    {
      'hermes_cli.plugins.get_plugin_manager': NO_PLUGIN,
      'hermes_cli.runtime_provider.resolve_runtime_provider': 'it sets the model through ACP',
      'gateway.session_context.async_delivery_supported': 'the result of a subagent may never reach',
    },
  ],
];

const cases = LAUNCHES.flatMap(([mode, lost]) => {
  const groups = process.env.HIDE === 'each' ? Object.keys(lost).map((name) => [name]) : [Object.keys(lost)];
  return groups.map((names) => [mode, names.join(' '), names.map((name) => lost[name]!)] as const);
});

async function stage(variables: Record<string, string>) {
  const world = createWorld();
  const model = await installVendor(world, hermesRig);
  Object.assign(world.env, variables, {
    PYTHONPATH: join(import.meta.dirname, 'hermes'),
    PYTHONDONTWRITEBYTECODE: '1',
  });
  return { world, model };
}

/** Mail, the primer, the model in argv, an approval and the record all work. Returns the notices. */
async function expectToWork({ world, model }: Awaited<ReturnType<typeof stage>>, mode: AgentMode, hasTools: boolean) {
  await launchHermes(world, mode, ...otherModel.argv, '--provider', 'custom');
  const path = join(world.project, 'guarded');
  const writing = hasTools ? [{ call: tools.dm(mode, { to: 'human', message: 'Quinces' }) }] : [];
  model.when('Do it', { call: tools.guarded(path) }, ...writing, { say: 'Done.' });

  const sent = await world.dm('ada', 'Do it');
  await world.until('ada', 'waiting');
  await world.nexus('approve', 'ada');

  await world.untilMessage(sent.id, 'done');
  expect((await world.rows('ada')).slice(-2)).toMatchObject([{ text: 'Done.' }, { outcome: 'completed' }]);
  expect(existsSync(path)).toBe(true);
  const request = model.requests.at(-1)!;
  expect(request.model).toBe(otherModel.name);
  expect(request.messages.map(({ text }) => text).join()).toContain('You are the agent "ada"');
  expect(await world.rows('ada')).toContainEqual(expect.objectContaining({ kind: 'tool', tool: 'shell' }));
  if (hasTools) expect(await world.nexus('inbox')).toContain('Quinces');
  return noticesOf(world);
}

test.for(cases)('%s works without %s, and says what is lost', async ([mode, names, losses]) => {
  const hasTools = mode === 'headless' || !losses.some((loss) => loss.includes('no nexus tools'));

  const notices = await expectToWork(await stage({ HIDDEN: names }), mode, hasTools);

  expect(notices).toHaveLength(losses.length);
  for (const loss of losses) expect(notices).toContainEqual(expect.stringContaining(loss));
});

test.for(['headed', 'headless'] as const)('%s loses nothing to the layout of the git version', async (mode) => {
  const staged = await stage({
    HIDDEN: '*._* tools.mcp_tool.* tools.approval.*',
    MOVED: JSON.stringify({ 'tools.mcp_tool_discovery': 'tools.mcp_tool', 'tools.approval_context': 'tools.approval' }),
    ASKS_BY_REQUEST: '1',
  });

  expect(await expectToWork(staged, mode, true)).toEqual([]);
});

test('headless runs plain ACP behind a launcher that hides its Python', async () => {
  const staged = await stage({});
  staged.world.program('hermes', `program='${hermesProgram(staged.world)}'\n"$program" "$@"`);

  expect(await expectToWork(staged, 'headless', true)).toEqual([expect.stringContaining(PLAIN)]);
});
