import { join } from 'node:path';
import { quote } from 'shell-quote';
import { REPOSITORY, type World } from '../../support/world.js';
import { sitAtTerminal } from '../conformance/terminal.js';
import { chatCompletions } from '../models/chat-completions.js';
import { installManifest } from './manifests.js';
import type { Rig } from './rig.js';

export const copilotFile = (world: World, name: string) => join(world.home, '.copilot', name);
const shell = (command: string) => ({ name: 'bash', input: { command, description: 'Run it' } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `nexus-${tool}`, input });

export const copilotRig: Rig = {
  harness: 'copilot',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    installManifest(world, 'copilot', 'copilot');
    Object.assign(world.env, {
      COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '10000000',
      COPILOT_MODEL: 'scripted',
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      // It would unpack 235 MB into each HOME.
      COPILOT_PKG_CACHE_HOME: join(REPOSITORY, 'node_modules/.cache/copilot'),
    });
    // What Copilot stores once a person has said "always" to its two dialogs.
    const consent = { kind: 'extension-permission-access', extensionName: 'plugin:nexus:nexus' };
    const places = [world.project, join(world.project, 'work')];
    const locations = Object.fromEntries(places.map((place) => [place, { tool_approvals: [consent] }]));
    world.write(copilotFile(world, 'permissions-config.json'), JSON.stringify({ locations }));
    world.write(copilotFile(world, 'config.json'), JSON.stringify({ trustedFolders: [world.root] }));
  },
  // A conversation keeps its model until it is given another.
  argv: () => ['--model', 'scripted', '--allow-tool=shell(sh:*)', '--allow-tool=shell(echo:*)', '--allow-all-paths'],
  otherModel: { argv: ['--model', 'scripted-large'], name: 'scripted-large' },
  resumeArgv: (id) => ['--resume', id],
  settingsFiles: (world) =>
    ['settings.json', 'mcp-config.json', 'permissions-config.json'].map((name) => copilotFile(world, name)),
  tools: {
    shell,
    read: (path) => ({ name: 'view', input: { path } }),
    write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
    plan(steps) {
      const query = `INSERT INTO todos (id, title) VALUES ${steps.map((step, id) => `('${id}', '${step}')`).join(', ')}`;
      return [{ name: 'sql', input: { description: 'Plan', query } }];
    },
    guarded: (path) => shell(`touch ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (path, old_str, new_str) => [{ name: 'edit', input: { path, old_str, new_str } }],
    question(message, options) {
      const properties = { choice: { type: 'string', enum: options.map(({ label }) => label) } };
      return { name: 'ask_user', input: { message, requestedSchema: { properties } } };
    },
    plan: {
      async enter(stage) {
        const person = await sitAtTerminal(stage);
        await person.type('/plan');
        await person.insist(['Enter'], async () => (await person.screen()).includes('· Plan ·'));
      },
      steps: (summary) => [{ call: { name: 'exit_plan_mode', input: { summary } } }],
    },
  },
  tui: {
    ready: /\/ commands|@ files/,
    approval: /Do you want to run this command\?/,
    approveKeys: ['1'],
    clear: '/clear',
  },
};
