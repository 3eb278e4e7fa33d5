import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from './world.js';

type Heard = Record<'kind' | 'agent' | 'text' | 'request' | 'requestText', string>;

/** Sets an alert command that keeps what it is given, and returns a way to read that. */
export function hearAlerts(world: World, settings = '') {
  const file = join(world.root, 'alerts.jsonl');
  const script = world.write(
    'hear.cjs',
    `const { NEXUS_ALERT_KIND: kind, NEXUS_ALERT_AGENT: agent, NEXUS_ALERT: text } = process.env;
     const { NEXUS_ALERT_REQUEST: request, NEXUS_ALERT_REQUEST_TEXT: requestText } = process.env;
     require('fs').appendFileSync('${file}', JSON.stringify({ kind, agent, text, request, requestText }) + '\\n');`,
  );
  world.write(join(world.nexusHome, 'config.toml'), `[alerts]\ncommand = 'node ${script}'\n${settings}\n`);
  const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  return () => lines().map((line) => JSON.parse(line) as Heard);
}
