import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { createWorld, type World } from './world.js';

const ODD = `a "b" 'c' %h $HOME \${X} $$ & <d> -- \\n;`;

/** Its home has every sign that a unit, a plist or a shell gives a meaning to. */
export function oddWorld(manager: 'systemctl' | 'launchctl') {
  const world = createWorld();
  world.env.NEXUS_HOME = join(world.root, ODD);
  world.env.API_KEY = 'very-secret';
  if (manager === 'launchctl') world.env.NEXUS_PORTABLE = '1';
  else delete world.env.NEXUS_PORTABLE;
  return { world, told: fakeManager(world, manager) };
}

/** Puts a `systemctl` or `launchctl` on the PATH that agrees to all, and returns a way to read what it was told. */
export function fakeManager(world: World, program: 'systemctl' | 'launchctl') {
  const log = world.write(`calls/${program}`, '');
  world.program(program, `printf '%s\\n' "$*" >> '${log}'`);
  return () => readFileSync(log, 'utf8').split('\n').slice(0, -1);
}

/** Runs a line of a unit as a user's systemd would: in the home directory, with little but the unit's own variables. */
export function commandOfUnit(world: World, file: string, key: 'ExecStart' | 'ExecStop') {
  const wordsOf = (name: string) =>
    (readFileSync(file, 'utf8').match(new RegExp(`^${name}=.*`, 'gm')) ?? [])
      .flatMap((line) => [...line.matchAll(/"((?:\\.|[^"\\])*)"/g)])
      .map(([, word]) => word!.replace(/\\(.)/g, '$1').replace(/%(.)/g, (_, sign) => (sign === '%' ? '%' : '')));
  const own = Object.fromEntries(wordsOf('Environment').map((word) => word.split(/=(.*)/) as [string, string]));
  const [program, ...args] = wordsOf(key).map((word) =>
    word.replace(/\$(\$|\{\w+\})/g, (_, rest) => (rest === '$' ? '$' : '')),
  );
  const env = { HOME: world.home, XDG_RUNTIME_DIR: world.env.XDG_RUNTIME_DIR, ...own };
  return execa(program!, args, { cwd: world.home, env, extendEnv: false, stdin: 'ignore', reject: false });
}

export async function readPlist(file: string) {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const { stdout } = await execa('python3', ['-c', script, file]);
  return JSON.parse(stdout) as { ProgramArguments: string[]; EnvironmentVariables: Record<string, string> };
}
