import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { World } from '../../support/world.js';
import { geminiWire } from '../models/gemini.js';
import { installManifest, NO_TUI } from './manifests.js';
import type { Rig } from './rig.js';

const settingsFile = (world: World) => join(world.home, '.gemini/settings.json');
const shell = (command: string) => ({ name: 'run_shell_command', input: { command } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp_nexus_${tool}`, input });

const SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  // Its default asks one model which other to use.
  model: { name: 'gemini-2.5-flash' },
};

const POLICY = `[[rule]]
toolName = "run_shell_command"
commandPrefix = ["echo", "sh"]
decision = "allow"
priority = 100
`;

export const geminiRig: Rig = {
  harness: 'gemini',
  wire: geminiWire,
  prepare(world, modelUrl) {
    installManifest(world, 'gemini');
    Object.assign(world.env, { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: modelUrl });
    world.write(join(world.home, '.gemini/policies/scripted.toml'), POLICY);
    world.write(settingsFile(world), JSON.stringify(SETTINGS));
  },
  argv: () => ['--skip-trust'],
  otherModel: { argv: ['--model', 'gemini-2.5-pro'], name: 'gemini-2.5-pro' },
  resumeArgv: (id) => ['--resume', id],
  settingsFiles: (world) => [settingsFile(world), join(world.home, '.gemini/policies/auto-saved.toml')],
  tools: {
    shell,
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
    write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
    plan: (steps) => [
      { name: 'write_todos', input: { todos: steps.map((description) => ({ description, status: 'pending' })) } },
    ],
    guarded: (path) => shell(`touch ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    edit: (file_path, old_string, new_string) => [
      { name: 'replace', input: { file_path, instruction: 'Change it.', old_string, new_string } },
    ],
  },
  tui: NO_TUI,
};
