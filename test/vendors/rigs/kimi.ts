import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { World } from '../../support/world.js';
import { chatCompletions } from '../models/chat-completions.js';
import type { ModelRequest } from '../models/scripted-model.js';
import { installManifest, NO_TUI } from './manifests.js';
import type { Rig } from './rig.js';

const configFile = (world: World) => join(world.home, '.kimi-code/config.toml');
const shell = (command: string) => ({ name: 'Bash', input: { command } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp__nexus__${tool}`, input });

const model = (name: string) => `
[models.${name}]
provider = "local"
model = "${name}"
max_context_size = 8000000
`;

const rule = (decision: string, pattern: string) => `
[[permission.rules]]
decision = "${decision}"
pattern = "${pattern}"
`;

const planFileIn = ({ messages }: ModelRequest) =>
  messages.flatMap(({ text }) => text.match(/\/\S+\/plans\/\S+\.md/) ?? []).at(-1);

export const kimiRig: Rig = {
  harness: 'kimi',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    installManifest(world, 'kimi', 'kimi');
    const provider = `[providers.local]\ntype = "openai"\nbase_url = "${modelUrl}/v1"\napi_key = "test"\n`;
    const rest = [
      model('scripted'),
      model('scripted-large'),
      rule('allow', 'Bash(echo *)'),
      rule('allow', 'Bash(sh /**)'),
      rule('ask', 'Edit'),
    ];
    world.write(configFile(world), ['default_model = "scripted"\n', provider, ...rest].join(''));
    Object.assign(world.env, {
      KIMI_DISABLE_TELEMETRY: '1',
      KIMI_CODE_NO_AUTO_UPDATE: '1',
      KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: '0',
      KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: '1',
    });
  },
  argv: () => [],
  otherModel: { argv: ['--model', 'scripted-large'], name: 'scripted-large' },
  usualModel: ['--model', 'scripted'],
  resumeArgv: (id) => ['--session', id],
  settingsFiles: (world) => [configFile(world)],
  tools: {
    shell,
    read: (path) => ({ name: 'Read', input: { path } }),
    write: (path, content) => ({ name: 'Write', input: { path, content } }),
    plan: (steps) => [{ name: 'TodoList', input: { todos: steps.map((title) => ({ title, status: 'pending' })) } }],
    guarded: (path) => shell(`touch ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (path, old_string, new_string) => [
      { name: 'Read', input: { path } },
      { name: 'Edit', input: { path, old_string, new_string } },
    ],
    question: (question, options) => ({
      name: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Store', options }] },
    }),
    argv: () => ['--mode', 'default'],
    plan: {
      enter: async ({ world }) =>
        void (await world.nexus('set', 'ada', '--', ...kimiRig.otherModel.argv, '--mode', 'plan')),
      steps: (content) => [
        (request) => ({ call: { name: 'Write', input: { path: planFileIn(request), content } } }),
        { call: { name: 'ExitPlanMode', input: {} } },
      ],
    },
  },
  tui: NO_TUI,
};
