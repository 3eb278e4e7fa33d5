import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { World } from '../../support/world.js';
import { chatCompletions } from '../models/chat-completions.js';
import type { Wire } from '../models/scripted-model.js';
import { installManifest } from './manifests.js';
import type { Rig } from './rig.js';

const settingsFile = (world: World) => join(world.home, '.qwen/settings.json');
const shell = (command: string) => ({ name: 'run_shell_command', input: { command, is_background: false } });
const read = (file_path: string) => ({ name: 'read_file', input: { file_path } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp__nexus__${tool}`, input });

/** Qwen would wait out a limit's whole Retry-After within the turn. */
const wire: Wire = {
  ...chatCompletions,
  read(request, body, response) {
    // After a turn, Qwen asks the model to suggest the next prompt. That is no part of the conversation.
    if (JSON.stringify(body ?? '').includes('NEVER SUGGEST')) return void response.writeHead(400).end();
    return chatCompletions.read(request, body, response);
  },
  async write(response, reply, request) {
    if (reply.fail !== 'limit') return chatCompletions.write(response, reply, request);
    const error = { message: 'The usage limit has been reached' };
    response.writeHead(429, { 'content-type': 'application/json', 'retry-after': '1' }).end(JSON.stringify({ error }));
  },
};

/** Writes Qwen's settings. `changes` replace whole sections. */
export function configureQwen(world: World, changes: object = {}) {
  const settings = {
    $version: 4,
    security: { auth: { selectedType: 'openai' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    model: { generationConfig: { maxRetries: 0, contextWindowSize: 4_000_000 } },
    tools: { approvalMode: 'default', todoWrite: { enabled: true } },
    permissions: { allow: ['Bash(echo *)', 'Bash(sh *)'] },
    // Each of these makes model calls of its own.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    ui: { enableUserFeedback: false },
    ...changes,
  };
  world.write(settingsFile(world), JSON.stringify(settings, null, 2));
}

export const qwenRig: Rig = {
  harness: 'qwen',
  wire,
  prepare(world, modelUrl) {
    installManifest(world, 'qwen', 'qwen');
    configureQwen(world);
    Object.assign(world.env, { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: 'test', OPENAI_MODEL: 'scripted' });
  },
  argv: () => [],
  otherModel: { argv: ['--model', 'scripted-large'], name: 'scripted-large' },
  resumeArgv: (id) => ['--resume', id],
  settingsFiles: (world) => [settingsFile(world)],
  tools: {
    shell,
    background: (command) => ({ name: 'run_shell_command', input: { command, is_background: true } }),
    read,
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    plan: (steps) => [
      {
        name: 'todo_write',
        input: { todos: steps.map((content, id) => ({ id: `${id}`, content, status: 'pending' })) },
      },
    ],
    guarded: (path) => shell(quote(['touch', path])),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (file_path, old_string, new_string) => [
      read(file_path),
      { name: 'edit', input: { file_path, old_string, new_string } },
    ],
    question: (question, options) => ({
      name: 'ask_user_question',
      input: { questions: [{ question, header: 'Store', options, multiSelect: false }] },
    }),
    plan: {
      steps: (plan) => [
        { call: { name: 'enter_plan_mode', input: {} } },
        { call: { name: 'exit_plan_mode', input: { plan } } },
      ],
    },
  },
  tui: {
    ready: /Type your message/,
    approval: /Yes, allow once/,
    approveKeys: ['1'],
    clear: '/clear',
  },
};
