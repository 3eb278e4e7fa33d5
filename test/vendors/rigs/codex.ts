import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { isOlder } from '../../../src/system/programs.js';
import type { World } from '../../support/world.js';
import type { Stage } from '../conformance/stage.js';
import { sitAtTerminal } from '../conformance/terminal.js';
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
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ namespace: 'mcp__nexus', name: tool, input });

const patch = (body: string) => ({
  name: 'apply_patch',
  input: { freeform: `*** Begin Patch\n${body}\n*** End Patch\n` },
});
const write = (path: string, content: string) =>
  patch(`*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}`);
/** Edits ask in this sandbox. Without the feature, only Plan mode has the tool for questions. */
const ASKING = ['-s', 'read-only', '--enable', 'default_mode_request_user_input'];

async function enterPlanMode(stage: Stage) {
  if (stage.pair.mode === 'headless') {
    // With no TUI, the mode is chosen at the launch.
    await stage.world.nexus('rm', 'ada');
    await stage.launch({ argv: [...ASKING, '/plan'] });
    return void (await stage.world.until('ada', 'idle'));
  }
  const person = await sitAtTerminal(stage);
  await person.sees(codexRig.tui.ready);
  await person.insist(['BTab'], async () => (await person.screen()).includes('Plan mode'));
}

export function installedVersion() {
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
    background: (command) => shell(command, { yield_time_ms: 250 }),
    read: (path) => shell(quote(['cat', path])),
    write,
    plan: (steps) => [{ name: 'update_plan', input: { plan: steps.map((step) => ({ step, status: 'pending' })) } }],
    guarded: (path) =>
      shell(quote(['touch', path]), { sandbox_permissions: 'require_escalated', justification: 'May I make it?' }),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  requests: {
    argv: () => ASKING,
    edit: (path, before, after) => [patch(`*** Update File: ${path}\n@@\n-${before}\n+${after}`)],
    grantable: (path) => write(path, 'granted'),
    question: (question, options) => ({
      name: 'request_user_input',
      input: { questions: [{ id: 'choice', header: 'Choice', question, options }] },
    }),
    plan: { enter: enterPlanMode, steps: (text) => [{ say: `<proposed_plan>\n${text}\n</proposed_plan>` }] },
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
