import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { AgentMode } from '../../../src/protocol/agent.js';
import { findProgram } from '../../../src/system/programs.js';
import type { World } from '../../support/world.js';
import { chatCompletions } from '../models/chat-completions.js';
import type { Rig } from './rig.js';

const configFile = (world: World) => join(world.home, '.hermes/config.yaml');
const shell = (command: string) => ({ name: 'terminal', input: { command } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp__nexus__${tool}`, input });

/** Writes Hermes's config, as JSON, which is also YAML. `changes` replace whole sections. */
export function configureHermes(world: World, modelUrl: string, changes: object = {}) {
  const config = {
    model: {
      provider: 'custom',
      default: 'scripted',
      base_url: `${modelUrl}/v1`,
      api_key: 'test',
      context_length: 128_000,
    },
    agent: { api_max_retries: 1, environment_probe: false, verify_on_stop: false },
    approvals: { mode: 'manual' },
    // Each of these downloads something, or makes model calls of its own.
    security: { allow_lazy_installs: false, tirith_enabled: false },
    auxiliary: { title_generation: { enabled: false } },
    memory: { nudge_interval: 0 },
    skills: { creation_nudge_interval: 0 },
    curator: { enabled: false },
    model_catalog: { enabled: false },
    ...changes,
  };
  world.write(configFile(world), JSON.stringify(config, null, 2));
}

/** The Hermes under test. */
export const hermesProgram = (world: World) => findProgram('hermes', world.env)!;

export function launchHermes(world: World, mode: AgentMode, ...argv: string[]) {
  return world.launch(
    '--name',
    'ada',
    ...(mode === 'headed' ? ['--tmux', '--detach'] : ['--headless']),
    'hermes',
    ...argv,
  );
}

export async function noticesOf(world: World) {
  return (await world.rows('ada')).flatMap((row) => (row.kind === 'notice' ? [row.text] : []));
}

export const hermesRig: Rig = {
  harness: 'hermes',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    configureHermes(world, modelUrl);
    // The update check has no switch, but trusts a recent result.
    const checked = { ts: Date.now() / 1000, behind: 0, rev: null, ver: '0.19.0' };
    world.write(join(world.home, '.hermes/.update_check'), JSON.stringify(checked));
    world.env.HERMES_SKIP_NODE_BOOTSTRAP = '1';
    world.env.HERMES_TUI_NO_CONFIRM = '1';
  },
  argv: () => [],
  otherModel: { argv: ['--model', 'scripted-large'], name: 'scripted-large' },
  resumeArgv: (id) => ['--session', id],
  settingsFiles: (world) => [configFile(world)],
  tools: {
    shell,
    read: (path) => ({ name: 'read_file', input: { path } }),
    write: (path, content) => ({ name: 'write_file', input: { path, content } }),
    plan: (steps) => [
      { name: 'todo', input: { todos: steps.map((content, id) => ({ id: `${id}`, content, status: 'pending' })) } },
    ],
    // Hermes asks only about commands that match one of its dangerous patterns.
    guarded: (path) => shell(`touch ${quote([path])} && chmod 777 ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (path, old_string, new_string) => [{ name: 'patch', input: { path, old_string, new_string } }],
    question: (question, options) => ({
      name: 'clarify',
      input: { question, choices: options.map(({ label }) => label) },
    }),
  },
  tui: {
    // After a very quick turn its status can stay at "running…". The time since that turn shows only when it is idle.
    ready: /ready|│ ✓ \d/,
    // If Enter comes within a frame of the text, it runs the line and also keeps it.
    emptyPrompt: /^ ?❯ *(Try ".*|Ask me.*|Ctrl\+C to interrupt…)?\s*$/m,
    approval: /Allow once/,
    approveKeys: ['1'],
    byHand: { argv: ['--tui', '--model', 'scripted-large'], name: 'scripted-large' },
    clear: '/new',
  },
};
