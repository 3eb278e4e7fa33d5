// Usage: vendor-pins.ts latest|oldest DIRECTORY. Writes pins like those in test/vendors/pins, for other versions.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { builtInHarness } from '../src/harnesses/registry.js';

const PINS = 'test/vendors/pins';
const [which, directory = ''] = process.argv.slice(2);

/** Adapters and the agents of manifests declare no oldest version, and keep their pins. */
const OLDEST: Record<string, string | undefined> = {
  '@anthropic-ai/claude-code': builtInHarness('claude')?.oldestVersion,
  '@openai/codex': builtInHarness('codex')?.oldestVersion,
  'opencode-ai': builtInHarness('opencode')?.oldestVersion,
  '@opencode/cli': builtInHarness('opencode')?.next?.oldestVersion,
  'hermes-agent': builtInHarness('hermes')?.oldestVersion,
};

async function choose(name: string, pinned: string, latest: () => Promise<string>): Promise<string> {
  const version = which === 'latest' ? await latest() : (OLDEST[name] ?? pinned);
  console.log(`${name} ${version}`);
  return version;
}

async function latestOnNpm(name: string): Promise<string> {
  return (await execa('npm', ['view', name, 'version'])).stdout;
}

async function latestOnPyPI(name: string): Promise<string> {
  const { stdout } = await execa('python3', ['-m', 'pip', 'index', 'versions', '--python-version', '3.12', name]);
  return stdout.slice(stdout.indexOf('(') + 1, stdout.indexOf(')'));
}

for (const part of ['.', 'opencode-2', 'manifests']) {
  const { dependencies } = JSON.parse(readFileSync(join(PINS, part, 'package.json'), 'utf8')) as {
    dependencies: Record<string, string>;
  };
  for (const [name, pinned] of Object.entries(dependencies))
    dependencies[name] = await choose(name, pinned, () => latestOnNpm(name));
  mkdirSync(join(directory, part), { recursive: true });
  writeFileSync(join(directory, part, 'package.json'), JSON.stringify({ private: true, dependencies }));
}

for (const file of ['requirements.txt', 'manifests/requirements.txt']) {
  const [requirement = '', pinned = ''] = readFileSync(join(PINS, file), 'utf8').trim().split('==');
  const name = requirement.replace(/\[.*/, '');
  const version = await choose(name, pinned, () => latestOnPyPI(name));
  writeFileSync(join(directory, file), `${requirement}==${version}\n`);
}
