import { join } from 'node:path';
import type { World } from '../../support/world.js';
import { anthropicMessages } from '../models/anthropic-messages.js';
import type { ModelRequest } from '../models/scripted-model.js';
import type { Rig } from './rig.js';

/** Stands for a subscription's login, the kind whose limits come with a reset time. */
export const CLAUDE_TOKEN = 'sk-ant-oat01-scripted-model-token';

const settingsFile = (world: World) => join(world.home, '.claude/settings.json');
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp__nexus__${tool}`, input });

/** Claude's own state: first-run questions answered, and these directories trusted. */
export function trustDirectories(world: World, ...directories: string[]) {
  const projects = Object.fromEntries(directories.map((path) => [path, { hasTrustDialogAccepted: true }]));
  world.write(join(world.home, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, projects }));
}

export function writeSettings(world: World, more?: object) {
  const permissions = { allow: ['Bash(echo:*)', 'Bash(sh:*)'] };
  world.write(settingsFile(world), JSON.stringify({ permissions, ...more }));
}

/** Claude names the file when plan mode begins. */
const planFileIn = ({ messages }: ModelRequest) =>
  messages.flatMap(({ text }) => text.match(/\/\S+\/plans\/[\w-]+\.md/g) ?? []).at(-1);

export const claudeRig: Rig = {
  harness: 'claude',
  wire: anthropicMessages,
  prepare(world, modelUrl) {
    Object.assign(world.env, {
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_OAUTH_TOKEN: CLAUDE_TOKEN,
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    });
    trustDirectories(world, world.project);
    writeSettings(world);
  },
  // The TUI's default mode has a server judge each call, which the scripted model cannot do.
  argv: (mode) => (mode === 'headed' ? ['--permission-mode', 'manual'] : []),
  otherModel: { argv: ['--model', 'claude-sonnet-4-5'], name: 'claude-sonnet-4-5' },
  resumeArgv: (id) => ['--resume', id],
  settingsFiles: (world) => [settingsFile(world)],
  tools: {
    shell: (command) => ({ name: 'Bash', input: { command } }),
    read: (path) => ({ name: 'Read', input: { file_path: path } }),
    write: (path, content) => ({ name: 'Write', input: { file_path: path, content } }),
    plan: (steps) => steps.map((subject) => ({ name: 'TaskCreate', input: { subject, description: subject } })),
    guarded: (path) => ({ name: 'Bash', input: { command: `touch '${path}'` } }),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (file_path, old_string, new_string) => [
      { name: 'Read', input: { file_path } },
      { name: 'Edit', input: { file_path, old_string, new_string } },
    ],
    question: (question, options) => ({
      name: 'AskUserQuestion',
      input: { questions: [{ question, header: 'Choice', options, multiSelect: false }] },
    }),
    plan: {
      steps: (content) => [
        { call: { name: 'EnterPlanMode', input: {} } },
        (request) => ({ call: { name: 'Write', input: { file_path: planFileIn(request), content } } }),
        { call: { name: 'ExitPlanMode', input: {} } },
      ],
    },
  },
  tui: { ready: /^❯/m, approval: /Do you want to proceed\?/, approveKeys: ['Enter'], clear: '/clear' },
};
