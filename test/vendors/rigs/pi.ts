import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { World } from '../../support/world.js';
import { chatCompletions } from '../models/chat-completions.js';
import { installManifest } from './manifests.js';
import type { Rig } from './rig.js';

export const piFile = (world: World, name: string) => join(world.home, '.pi/agent', name);
const shell = (command: string) => ({ name: 'bash', input: { command } });
const nexus: Rig['tools']['nexus'] = (tool, input) => ({ name: `mcp__nexus__${tool}`, input });

/** `changes` replace whole settings. */
export function configurePi(world: World, changes: object = {}) {
  const settings = {
    defaultProvider: 'local',
    defaultModel: 'scripted',
    // pi writes this at its first start.
    lastChangelogVersion: '999.0.0',
    retry: { baseDelayMs: 10 },
    ...changes,
  };
  world.write(piFile(world, 'settings.json'), JSON.stringify(settings, null, 2));
}

export const piRig: Rig = {
  harness: 'pi',
  wire: chatCompletions,
  prepare(world, modelUrl) {
    installManifest(world, 'pi', 'pi', 'pi-acp');
    const models = ['scripted', 'scripted-large'].map((id) => ({ id, contextWindow: 2_000_000 }));
    const local = { baseUrl: `${modelUrl}/v1`, api: 'openai-completions', apiKey: 'test', models };
    world.write(piFile(world, 'models.json'), JSON.stringify({ providers: { local } }));
    configurePi(world);
    Object.assign(world.env, { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' });
    // pi-acp asks npm for pi's latest version, and has no switch for that.
    world.env.npm_config_offline = 'true';
  },
  // Without it, a conversation keeps its last model.
  argv: () => ['--model', 'local/scripted'],
  otherModel: { argv: ['--model', 'local/scripted-large'], name: 'scripted-large' },
  resumeArgv: (id) => ['--session', id],
  settingsFiles: (world) => ['settings.json', 'models.json', 'mcp.json'].map((name) => piFile(world, name)),
  tools: {
    shell,
    read: (path) => ({ name: 'read', input: { path } }),
    write: (path, content) => ({ name: 'write', input: { path, content } }),
    plan: () => [],
    guarded: (path) => shell(`touch ${quote([path])}`),
    nexus,
    dm: (_mode, input) => nexus('dm', input),
  },
  tui: { ready: /%\/2\.0M/, approval: /(?!)/, approveKeys: [], clear: '/new' },
};
