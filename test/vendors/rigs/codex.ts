import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { isOlder } from '../../../src/system/programs.js';
import type { World } from '../../support/world.js';
import { openaiResponses } from '../models/openai-responses.js';
import { VENDORS, type Rig } from './rig.js';

// Codex gives a name that starts with a known model that model's tools, and does not offer to upgrade it.
const MODEL = 'gpt-5.5-scripted';
const OTHER_MODEL = 'gpt-5.5-other';

const configFile = (world: World) => join(world.home, '.codex/config.toml');
const shell = (cmd: string, more = {}) => ({
  name: 'exec_command',
  input: { cmd, login: false, yield_time_ms: 30_000, ...more },
});

function installedVersion() {
  const manifest = readFileSync(join(VENDORS, 'node_modules/@openai/codex/package.json'), 'utf8');
  return (JSON.parse(manifest) as { version: string }).version;
}

export const codexRig: Rig = {
  harness: 'codex',
  reportsCommandsLate: () => isOlder(installedVersion(), '0.157.1'),
  wire: openaiResponses,
  prepare(world, modelUrl) {
    world.write(
      configFile(world),
      `model = "${MODEL}"
model_provider = "scripted"
check_for_update_on_startup = false
tools.update_plan.enabled = true

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects."${world.project}"]
trust_level = "trusted"
`,
    );
  },
  argv: () => [],
  otherModel: { argv: ['--model', OTHER_MODEL], name: OTHER_MODEL },
  resumeArgv: (id) => ['resume', id],
  settingsFiles: (world) => [configFile(world)],
  // The TUI notes under [tui] which hints it has shown.
  withoutBookkeeping: (text) => text.replace(/\n\[tui[\].].*\n(?:[^[\n].*\n)*/g, ''),
  tools: {
    shell: (command) => shell(command),
    read: (path) => shell(quote(['cat', path])),
    write: (path, content) => ({
      name: 'apply_patch',
      input: {
        freeform: `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
      },
    }),
    plan: (steps) => [{ name: 'update_plan', input: { plan: steps.map((step) => ({ step, status: 'pending' })) } }],
    guarded: (path) =>
      shell(quote(['touch', path]), { sandbox_permissions: 'require_escalated', justification: 'May I make it?' }),
    dm: (_mode, input) => ({ namespace: 'mcp__nexus', name: 'dm', input }),
  },
  tui: {
    ready: /gpt-5\.5-\w+ \w+ · /,
    approval: /Would you like to run the following command/,
    approveKeys: ['y'],
    clear: '/new',
  },
};

/** Whether the Codex under test knows a feature flag. */
export async function hasFeature(world: World, name: string) {
  return (await world.run('codex', ['features', 'list'])).stdout.split(/\s+/).includes(name);
}
