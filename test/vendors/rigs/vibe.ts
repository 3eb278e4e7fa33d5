import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { World } from '../../support/world.js';
import { chatCompletions } from '../models/chat-completions.js';
import { installManifest, NO_TUI } from './manifests.js';
import type { Rig } from './rig.js';

const configFile = (world: World) => join(world.home, '.vibe/config.toml');
const shell = (command: string) => ({ name: 'bash', input: { command } });

/** Its model reaches MCP tools only through a script. */
const nexus: Rig['tools']['nexus'] = (tool, input) => ({
  name: 'run_typescript',
  input: { code: `async function main() { return tools.mcp_nexus.${tool}(${JSON.stringify(input)}); }` },
});

const model = (name: string) => `
[[models]]
name = "${name}"
alias = "${name}"
provider = "local"
auto_compact_threshold = 8000000
`;

const config = (modelUrl: string) => `active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false
api_retry_max_elapsed_time = 0
applied_migrations = ["bash_read_only_defaults_v1"]

[tools.bash]
allowlist = ["echo", "find", "sh"]

[[providers]]
name = "local"
api_base = "${modelUrl}/v1"
api_key_env_var = "SCRIPTED_KEY"
api_style = "openai"
backend = "generic"
${model('scripted')}${model('scripted-large')}`;

export const vibeRig: Rig = {
  harness: 'vibe',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    installManifest(world, 'vibe', 'vibe-acp');
    world.write(configFile(world), config(modelUrl));
    world.env.SCRIPTED_KEY = 'test';
  },
  keepsRefusal: true,
  argv: () => [],
  otherModel: { argv: ['--model', 'scripted-large'], name: 'scripted-large' },
  usualModel: ['--model', 'scripted'],
  resumeArgv: (id) => ['--resume', id],
  settingsFiles: (world) => [configFile(world)],
  tools: {
    shell,
    read: (path) => ({ name: 'read_file', input: { path } }),
    write: (path, content) => ({ name: 'write_file', input: { path, content } }),
    plan: (steps) => [
      {
        name: 'todo',
        input: { action: 'write', todos: steps.map((content, id) => ({ id: `${id}`, content, status: 'pending' })) },
      },
    ],
    guarded: (path) => shell(`touch ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    argv: () => ['--agent', 'ask'],
    edit: (file_path, old_string, new_string) => [{ name: 'edit', input: { file_path, old_string, new_string } }],
    question: (question, options) => ({
      name: 'ask_user_question',
      input: { questions: [{ question, header: 'Store', options }] },
    }),
  },
  tui: NO_TUI,
};
