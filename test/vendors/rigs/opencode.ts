import { join } from 'node:path';
import type { World } from '../../support/world.js';
import { sitAtTerminal } from '../conformance/terminal.js';
import { chatCompletions } from '../models/chat-completions.js';
import type { ModelRequest } from '../models/scripted-model.js';
import type { Rig } from './rig.js';

const MODEL = { limit: { context: 100_000, output: 4000 }, cost: { input: 1, output: 2 } };

const configFolder = (world: World) => join(world.home, '.config/opencode');
const shell = (command: string) => ({ name: 'bash', input: { command, description: 'Run a command' } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `nexus_${tool}`, input });

export const askQuestion = (question: string, options: object[]) => ({
  name: 'question',
  input: { questions: [{ question, header: 'Choice', options }] },
});

/** OpenCode names the file in a reminder to its `plan` agent. */
const planFile = ({ messages }: ModelRequest) =>
  / at (\/.*?\/plans\/\S+\.md)/.exec(messages.map(({ text }) => text).join('\n'))![1]!;

export const opencodeRig: Rig = {
  harness: 'opencode',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    Object.assign(world.env, {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      // These halve the time to the first answer. Most of that goes on the built-in catalogue of models.
      OPENCODE_MODELS_PATH: world.write('opencode-models.json', '{}'),
      OPENCODE_DISABLE_FFF: '1',
      OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: '1',
    });
    const config = {
      // OpenCode adds this to a file that lacks it.
      $schema: 'https://opencode.ai/config.json',
      model: 'scripted/usual',
      enabled_providers: ['scripted'],
      share: 'disabled',
      permission: { bash: { 'install *': 'ask' }, edit: { '*prices.txt': 'ask' }, external_directory: 'allow' },
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${modelUrl}/v1`, apiKey: 'none' },
          models: { usual: MODEL, other: MODEL },
        },
      },
    };
    const folder = configFolder(world);
    world.write(join(folder, 'opencode.json'), JSON.stringify(config));
    // With these in place OpenCode does not try to install its plugin package.
    const lock = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
    world.write(join(folder, 'package-lock.json'), JSON.stringify(lock));
    world.directory(join(folder, 'node_modules'));
  },
  argv: () => [],
  otherModel: { argv: ['-m', 'scripted/other'], name: 'other' },
  resumeArgv: (id) => ['-s', id],
  settingsFiles: (world) => [join(configFolder(world), 'opencode.json')],
  tools: {
    shell,
    read: (filePath) => ({ name: 'read', input: { filePath } }),
    write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
    plan: (steps) => [
      {
        name: 'todowrite',
        input: { todos: steps.map((content) => ({ content, status: 'pending', priority: 'high' })) },
      },
    ],
    guarded: (path) => shell(`install /dev/null '${path}'`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    // Plan reviews are an experiment with no flag. The other cases keep to OpenCode's defaults.
    argv(_mode, world) {
      world.env.OPENCODE_EXPERIMENTAL_PLAN_MODE = '1';
      return [];
    },
    edit: (filePath, oldString, newString) => [{ name: 'edit', input: { filePath, oldString, newString } }],
    question: askQuestion,
    plan: {
      async enter(stage) {
        const person = await sitAtTerminal(stage);
        await person.press('Tab');
        await person.sees(/Plan ·/);
        await person.type(stage.cue({ say: 'Planning now.' }));
        await person.press('Enter');
        await person.sees('Planning now.');
        await stage.world.until('ada', 'idle');
      },
      steps: (content) => [
        (request) => ({ call: { name: 'write', input: { filePath: planFile(request), content } } }),
        { call: { name: 'plan_exit', input: {} } },
      ],
    },
  },
  tui: { ready: /ctrl\+p/, approval: /Permission required/, approveKeys: ['Enter'], clear: '/new' },
};
